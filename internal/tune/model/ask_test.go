package model

import (
	"math"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"hive-advise/internal/tune"
)

func TestNoiseAloneRarelyGivesABest(t *testing.T) {
	const jobs = 120
	promoted, runs := 0, 0
	for seed := range uint64(jobs) {
		s := Study{Space: newSpace(6, 2, 4, 6, 2), Seed: seed}
		ever, stopped := false, false
		for !stopped {
			_, stopped = job{noise: 0.1, logTime: func(Point) float64 { return 0 }}.tune(t, &s, 1)
			ever = ever || s.Best != nil
		}
		if ever {
			promoted++
		}
		runs += len(s.Runs)
	}
	t.Logf("%d of %d jobs got a best; %.1f runs a job", promoted, jobs, float64(runs)/jobs)
	if promoted > jobs/20 || runs > 20*jobs {
		t.Error("want at most 5% of jobs and 20 runs a job")
	}
}

func TestFindsParametersThatOnlyHelpTogether(t *testing.T) {
	j := job{noise: 0.05, logTime: func(p Point) float64 { return when(p[1] == 1 && p[3] >= 4, -0.35) }}
	for seed := range uint64(8) {
		s := Study{Space: newSpace(6, 2, 4, 6, 2, 2), Seed: seed}
		if j.tune(t, &s, 25); s.Best == nil || j.logTime(s.Best) == 0 {
			t.Errorf("seed %d: best is %v", seed, s.Best)
		}
	}
}

func TestStopsWithFewChanges(t *testing.T) {
	changes := 0
	for seed := range uint64(4) {
		s := Study{Space: newSpace(6, 2, 4, 6, 2, 4, 2, 6), Seed: seed}
		v, stopped := firstHelps.tune(t, &s, 80)
		if !stopped || v.Best == nil || v.Best[0] != 5 {
			t.Fatalf("seed %d: stopped %v with %+v", seed, stopped, v)
		}
		changes += s.Space.changes(v.Best)
	}
	if changes > 6 {
		t.Errorf("4 bests make %d changes where 4 would do", changes)
	}
}

func TestObeysConstraintsAndBars(t *testing.T) {
	s := Study{Space: newSpace(6, 6), Barred: []Point{{5, 5}}}
	s.Space.Allowed = func(p Point) bool { return p[0] <= p[1] }
	if firstHelps.tune(t, &s, 25); s.Best == nil || s.Best[0] != 4 {
		t.Errorf("best is %v, want the highest first value that is allowed", s.Best)
	}
}

func TestSeedRepeats(t *testing.T) {
	runs := func(seed uint64) []Run {
		s := Study{Space: newSpace(6, 4, 2, 6), Seed: seed}
		firstHelps.tune(t, &s, 10)
		return s.Runs
	}
	if diff := cmp.Diff(runs(1), runs(1)); diff != "" {
		t.Error(diff)
	}
	if cmp.Equal(runs(1), runs(2)) {
		t.Error("the seed is ignored")
	}
}

func TestAvoidsWhatFailed(t *testing.T) {
	for _, status := range []tune.Status{tune.Failed, tune.Wrong} {
		j, bad := firstHelps, 0
		j.outcome = func(p Point) tune.Status {
			if p[2] == 1 {
				bad++
				return status
			}
			return tune.OK
		}
		for seed := range uint64(3) {
			s := Study{Space: newSpace(6, 4, 2, 6, 2), Seed: seed}
			if j.tune(t, &s, 20); s.Best == nil || s.Best[2] == 1 {
				t.Errorf("%s, seed %d: best is %v", status, seed, s.Best)
			}
		}
		if bad > 9 {
			t.Errorf("%d runs of 3 searches ended %s", bad, status)
		}
	}
}

func TestCost(t *testing.T) {
	// Each step of the first parameter saves 11% of the time and takes 49% more memory.
	space := newSpace(6, 2)
	space.Memory = func(p Point) float64 { return math.Exp(0.4 * float64(p[0]-1)) }
	for _, test := range []struct {
		study Study
		want  int
	}{
		{Study{Objective: tune.Time}, 5},
		{Study{Objective: tune.Time, MaxCost: 2}, 3},
		{Study{Objective: tune.Cost}, 0},
	} {
		s := test.study
		s.Space = space
		if firstHelps.tune(t, &s, 25); s.Best == nil || s.Best[0] != test.want {
			t.Errorf("%s within %v: best is %v, want first value %d", s.Objective, s.MaxCost, s.Best, test.want)
		}
	}
}

func TestEndsWhenThereIsNothingToDo(t *testing.T) {
	closed, failing := newSpace(4, 2), firstHelps
	closed.Allowed = func(Point) bool { return false }
	failing.outcome = func(Point) tune.Status { return tune.Failed }
	for name, test := range map[string]struct {
		space Space
		job   job
		runs  int
	}{
		"no parameters":      {Space{}, firstHelps, 0},
		"one value":          {newSpace(1), firstHelps, 0},
		"nothing allowed":    {closed, firstHelps, 0},
		"the original fails": {newSpace(4, 2), failing, maxBaselineFailures},
	} {
		s := Study{Space: test.space}
		if _, stopped := test.job.tune(t, &s, 10); !stopped || len(s.Runs) != test.runs {
			t.Errorf("%s: %d runs, want %d", name, len(s.Runs), test.runs)
		}
	}
}

func TestRunningCandidatesAreNotRepeated(t *testing.T) {
	s := Study{Space: newSpace(4, 2)}
	var seen []Point
	for trial, ok := Ask(s); ok; trial, ok = Ask(s) {
		if indexOf(seen, trial.Point) >= 0 {
			t.Fatalf("%v was handed out twice", trial.Point)
		}
		seen = append(seen, trial.Point)
		s.Runs = append(s.Runs, Run{Point: trial.Point, Purpose: trial.Purpose, Status: tune.Running})
	}
	if len(seen) < 4 {
		t.Errorf("only %v were handed out", seen)
	}
}

func TestNewBatchStartsWithTheOriginal(t *testing.T) {
	s := Study{Space: newSpace(6, 2), Runs: timedRuns(Point{1, 0}, tune.Baseline, 0, 100), Batch: 1}
	if trial, _ := Ask(s); trial.Purpose != tune.Baseline || trial.LimitSeconds != 0 {
		t.Errorf("got %+v", trial)
	}
	s.Runs = append(s.Runs, timedRuns(Point{1, 0}, tune.Baseline, 1, 1000)...)
	if trial, _ := Ask(s); trial.Purpose != tune.Explore || trial.LimitSeconds < 1100 || trial.LimitSeconds > 2000 {
		t.Errorf("got %+v, want a limit that follows this batch's original", trial)
	}
}

func TestConfirmOnlySettlesTheLeader(t *testing.T) {
	s := Study{Space: newSpace(6, 2), ConfirmOnly: true}
	s.Runs = slices.Concat(timedRuns(Point{1, 0}, tune.Baseline, 0, 600), timedRuns(Point{5, 0}, tune.Explore, 0, 370))
	if _, stopped := firstHelps.tune(t, &s, 6); !stopped || s.explored() != 1 || !slices.Equal(s.Best, Point{5, 0}) {
		t.Errorf("best is %v after %+v", s.Best, s.Runs)
	}
}

func BenchmarkAsk(b *testing.B) {
	for _, size := range []struct {
		name string
		runs int
	}{{"60 runs", 60}, {"200 runs", 200}} {
		s := Study{Space: newSpace(slices.Repeat([]int{8, 6, 2, 4}, 10)...)}
		rng := s.random(0)
		s.Runs = timedRuns(s.Space.Original(), tune.Baseline, 0, 600, 610)
		for len(s.Runs) < size.runs {
			p := s.Space.Original()
			for i := range p {
				p[i] = rng.IntN(len(s.Space.Params[i].Values))
			}
			s.Runs = append(s.Runs, firstHelps.run(Trial{Point: p, Purpose: []tune.Purpose{tune.Explore, tune.Confirm}[len(s.Runs)%2]}, 0, rng))
		}
		b.Run(size.name, func(b *testing.B) {
			for b.Loop() {
				Ask(s)
			}
		})
	}
}
