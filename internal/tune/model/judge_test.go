package model

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"hive-advise/internal/tune"
)

func TestProof(t *testing.T) {
	original, fast, similar := Point{1, 0}, Point{5, 0}, Point{4, 1}
	baseline := timedRuns(original, tune.Baseline, 0, 100, 102, 99)
	wins := timedRuns(fast, tune.Confirm, 0, 60, 61, 59)
	ended := func(status tune.Status) []Run {
		return []Run{{Point: fast, Purpose: tune.Confirm, Status: status, Seconds: 60}}
	}
	for name, test := range map[string]struct {
		runs [][]Run
		want Point
	}{
		"repeated wins":               {[][]Run{baseline, wins}, fast},
		"one lucky run":               {[][]Run{baseline, wins[:1]}, nil},
		"one run of the original":     {[][]Run{baseline[:1], wins}, nil},
		"one slow original":           {[][]Run{timedRuns(original, tune.Baseline, 0, 100, 60), wins}, nil},
		"within the noise":            {[][]Run{timedRuns(original, tune.Baseline, 0, 100, 140, 80), timedRuns(fast, tune.Confirm, 0, 70, 110, 85)}, nil},
		"imported wins":               {[][]Run{baseline, timedRuns(fast, tune.Imported, 0, 60, 61, 59)}, nil},
		"wins on other data":          {[][]Run{baseline, timedRuns(fast, tune.Confirm, 1, 60, 61, 59)}, nil},
		"wins in batches of any size": {[][]Run{baseline[:2], wins[:1], timedRuns(original, tune.Baseline, 1, 1000), timedRuns(fast, tune.Confirm, 1, 600)}, fast},
		"failed once":                 {[][]Run{baseline, wins, ended(tune.Failed)}, nil},
		"wrong once":                  {[][]Run{baseline, wins, ended(tune.Wrong)}, nil},
		"no change beyond the needed": {[][]Run{baseline, wins, timedRuns(Point{5, 1}, tune.Confirm, 0, 60, 60, 59.5)}, fast},
		"backed by a similar point":   {[][]Run{baseline, wins[:1], timedRuns(similar, tune.Explore, 0, 72)}, fast},
	} {
		if v := Judge(Study{Space: newSpace(6, 2), Runs: slices.Concat(test.runs...)}); !slices.Equal(v.Best, test.want) {
			t.Errorf("%s: best is %v, want %v", name, v.Best, test.want)
		}
	}
}

func TestVerdictShowsItsEvidence(t *testing.T) {
	s := Study{Space: newSpace(6, 2), Runs: slices.Concat(
		timedRuns(Point{1, 0}, tune.Baseline, 0, 100, 102, 98),
		timedRuns(Point{0, 1}, tune.Explore, 0, 120),
		timedRuns(Point{5, 0}, tune.Confirm, 0, 50, 51, 49))}
	v := Judge(s)
	if v.Low < 1.7 || v.Low > 2 || v.High < 2 || v.High > 2.3 || v.Gain < v.Low || v.Gain > v.High || v.Seconds != 50 {
		t.Errorf("got %+v, want a gain of about 2 at 50 s", v)
	}
	if diff := cmp.Diff([]int{0, 1, 2, 4, 5, 6}, v.Evidence); diff != "" {
		t.Error(diff)
	}
	s.Best, s.Barred = v.Best, []Point{v.Best}
	if v := Judge(s); v.Best != nil {
		t.Errorf("barred %v is still the best", v.Best)
	}
}

func TestLessMemoryWinsATie(t *testing.T) {
	s := Study{Space: newSpace(6), Runs: slices.Concat(
		timedRuns(Point{1}, tune.Baseline, 0, 100, 102, 98),
		timedRuns(Point{5}, tune.Confirm, 0, 50, 51, 49),
		timedRuns(Point{3}, tune.Confirm, 0, 50, 51, 49))}
	s.Space.Memory = func(p Point) float64 { return float64(p[0] * p[0]) }
	if v := Judge(s); !slices.Equal(v.Best, Point{3}) {
		t.Errorf("best is %v", v.Best)
	}
}

func TestMeasuredCostOutranksTheEstimate(t *testing.T) {
	s := Study{Space: newSpace(6), MaxCost: 1.5, Runs: slices.Concat(
		timedRuns(Point{1}, tune.Baseline, 0, 100, 102, 98), timedRuns(Point{5}, tune.Confirm, 0, 50, 51, 49))}
	for i := range s.Runs {
		s.Runs[i].Cost = 4096 * s.Runs[i].Seconds * float64(s.Runs[i].Point[0])
	}
	if v := Judge(s); v.Best != nil {
		t.Errorf("best is %v, which costs 2.5 times the original", v.Best)
	}
}
