package report

import (
	"cmp"
	"fmt"

	"hive-advise/internal/fleet"
	"hive-advise/internal/human"
	"hive-advise/internal/job"
	"hive-advise/internal/tune"
)

// SetbackKind says how tuning went wrong.
type SetbackKind string

// The kinds of setback.
const (
	Fallback   SetbackKind = "fallback"   // a changed run failed, and the original ran instead
	Regression SetbackKind = "regression" // a best was withdrawn for failing or losing, or stands and does worse than the original
)

// Setback is an occasion on which tuning did harm.
type Setback struct {
	Job  string      `json:"job"`
	Kind SetbackKind `json:"kind"`
	At   int64       `json:"at"`
	Why  string      `json:"why"`
}

// setbacks finds one job's. A best that was withdrawn after a fallback counts once, as the fallback.
func setbacks(m *fleet.Member) (found []Setback) {
	j, runs, bests := m.Job, m.Runs, m.Bests
	fellBack := map[int64]bool{}
	for i := 1; i < len(runs); i++ {
		if attempt, original := &runs[i-1], &runs[i]; original.Kind == job.Fallback {
			fellBack[attempt.Best] = fellBack[attempt.Best] || attempt.Status == tune.Failed
			found = append(found, Setback{j.ID, Fallback, original.Started, describeFallback(attempt, original)})
		}
	}
	for i := range bests {
		switch best := &bests[i]; {
		case best.Barred && !fellBack[best.ID]:
			found = append(found, Setback{j.ID, Regression, best.Withdrawn, "the best was withdrawn: " + best.WithdrawnWhy})
		case best.Withdrawn == 0 && m.IsLosing(best):
			found = append(found, Setback{j.ID, Regression, j.LastSeen, "the best stands, but its runs have so far done worse than the original"})
		}
	}
	return found
}

func describeFallback(attempt, original *job.Run) string {
	outcome := "succeeded"
	if original.Status != tune.OK {
		outcome = "did not succeed either"
	}
	return fmt.Sprintf("the changed run ended after %s (%s); the original %s",
		human.Duration(attempt.Seconds), cmp.Or(attempt.Note, string(attempt.Status)), outcome)
}
