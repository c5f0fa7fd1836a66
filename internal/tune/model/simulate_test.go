package model

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"hive-advise/internal/tune"
)

// A job is a simulated job: its true log time against the original's, and its noise.
type job struct {
	logTime func(Point) float64
	noise   float64
	outcome func(Point) tune.Status // nil: every run succeeds
}

const originalSeconds = 600

// newSpace makes one parameter per size. Each starts at its second value, or at false.
func newSpace(sizes ...int) Space {
	var space Space
	for _, size := range sizes {
		param := Param{Original: min(1, max(0, size-2))}
		for v := range size {
			param.Values = append(param.Values, float64(v))
		}
		space.Params = append(space.Params, param)
	}
	return space
}

// tune drives a search as a caller would, for at most limit more runs.
func (j job) tune(t *testing.T, s *Study, limit int) (v Verdict, stopped bool) {
	t.Helper()
	rng := rand.New(rand.NewPCG(s.Seed, uint64(len(s.Runs))))
	for range limit {
		trial, ok := Ask(*s)
		if !ok {
			return v, true
		}
		if !s.Space.contains(trial.Point) || !s.Space.allows(trial.Point) || indexOf(s.Barred, trial.Point) >= 0 {
			t.Fatalf("seed %d: proposed %v, which is not allowed", s.Seed, trial.Point)
		}
		s.Runs = append(s.Runs, j.run(trial, s.Batch, rng))
		v = Judge(*s)
		s.Best = v.Best
		succeeded := func(r Run) bool { return r.Status == tune.OK && slices.Equal(r.Point, v.Best) }
		if v.Best != nil && !slices.ContainsFunc(s.Runs, succeeded) {
			t.Fatalf("seed %d: best %v never succeeded", s.Seed, v.Best)
		}
	}
	return v, false
}

func (j job) run(trial Trial, batch int, rng *rand.Rand) Run {
	r := Run{Point: trial.Point, Purpose: trial.Purpose, Status: tune.OK, Batch: batch}
	r.Seconds = originalSeconds * math.Exp(j.logTime(trial.Point)+j.noise*rng.NormFloat64())
	if j.outcome != nil {
		r.Status = j.outcome(trial.Point)
	}
	if r.Status == tune.OK && trial.LimitSeconds > 0 && r.Seconds > trial.LimitSeconds {
		r.Status, r.Seconds = tune.TimedOut, trial.LimitSeconds
	}
	return r
}

func when(condition bool, effect float64) float64 {
	if condition {
		return effect
	}
	return 0
}

// firstHelps is a job that gains from a higher first parameter and from nothing else.
var firstHelps = job{noise: 0.04, logTime: func(p Point) float64 { return -0.12 * float64(p[0]-1) }}

func timedRuns(p Point, purpose tune.Purpose, batch int, seconds ...float64) []Run {
	var runs []Run
	for _, s := range seconds {
		runs = append(runs, Run{Point: p, Purpose: purpose, Status: tune.OK, Seconds: s, Batch: batch})
	}
	return runs
}
