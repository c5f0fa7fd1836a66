package sample

import (
	"slices"
	"strings"

	"hive-advise/internal/hiveql"
	"hive-advise/internal/job"
)

// A candidate's first run is of the whole job. Those that confirm it leave out the steps that it does
// not change or that are small, unless a step that stays needs them.
const (
	smallStep = 0.05
	// worthLeaving is the share of the job's time that must be saved, as a part is weaker evidence than the whole.
	worthLeaving = 0.2
)

// stepsToConfirm returns the steps that a confirmation runs, and notes the others in it.
func (j *jobSampler) stepsToConfirm(run *job.Run) []step {
	all, ids := j.scratch.steps, map[*hiveql.Statement]job.StepID{}
	for _, s := range j.in.Call.Steps {
		ids[s.Statement] = s.ID
	}
	share := func(s step) float64 { return j.examined.Step(ids[s.source]).Seconds / j.examined.Seconds }
	kept := needed(all, func(s step) bool {
		return share(s) >= smallStep && slices.ContainsFunc(run.Findings, func(f job.Finding) bool { return f.Step == ids[s.source] })
	})
	var steps []step
	var left []job.StepID
	var saved float64
	for i, s := range all {
		if kept[i] || s.source.ShapesSession() {
			steps = append(steps, s)
		} else {
			left, saved = append(left, ids[s.source]), saved+share(s)
		}
	}
	if saved < worthLeaving || !slices.Contains(kept, true) {
		return all
	}
	run.LeftOut = left
	return steps
}

// needed marks the wanted steps, those that fill what they read, and those that write what they write.
func needed(steps []step, wanted func(step) bool) []bool {
	kept := make([]bool, len(steps))
	var keep func(at int)
	keep = func(at int) {
		kept[at] = true
		for i, other := range steps {
			if !kept[i] && (steps[at].prints() && other.prints() || slices.ContainsFunc(other.writes, func(c *scratchCopy) bool {
				return slices.Contains(steps[at].writes, c) || i < at && strings.Contains(steps[at].text, c.name.Quoted())
			})) {
				keep(i)
			}
		}
	}
	for i, s := range steps {
		if !kept[i] && wanted(s) {
			keep(i)
		}
	}
	return kept
}

func (s step) prints() bool { return s.source.Kind == hiveql.Query && len(s.source.Writes) == 0 }

// untouched returns the parts of the original's answer that some steps have no part in.
func (j *jobSampler) untouched(steps []step) answer {
	parts := answer{}
	for p, digest := range j.reference {
		if !slices.ContainsFunc(steps, func(s step) bool {
			return p == stdout && s.prints() || p != stdout && slices.Contains(s.writes, j.scratch.copies[p.copy])
		}) {
			parts[p] = digest
		}
	}
	return parts
}
