package job

import (
	"slices"

	"hive-advise/internal/params"
	"hive-advise/internal/tune"
)

// Kind says who made a run, and why.
type Kind string

// The kinds of run.
const (
	Original Kind = "original" // a real run, unchanged
	Tuned    Kind = "tuned"    // a real run with the best
	Control  Kind = "control"  // a real run that left the best out, to measure it
	Fallback Kind = "fallback" // the original, from the step at which a tuned attempt failed
	Learn    Kind = "learn"    // a real run that was also a trial
	Sample   Kind = "sample"
	SetUp    Kind = "setup" // what a sampling spent besides its trials
	Suggest  Kind = "suggest"
	Imported Kind = "imported"
)

// IsReal reports whether the job's owner made the run, for its results.
func (k Kind) IsReal() bool { return k != Sample && k != SetUp && k != Suggest }

// Runs with these statuses say nothing about their parameters.
const (
	Cancelled tune.Status = "cancelled"
	Discarded tune.Status = "discarded" // the inputs changed, or the original failed too
)

// Run is one start of Hive for a job. Its Params are the values that were changed for the whole call.
type Run struct {
	ID      int64         `json:"id"`
	Job     string        `json:"-"`
	Started int64         `json:"started"`
	Kind    Kind          `json:"kind"`
	Status  tune.Status   `json:"status"`
	Seconds float64       `json:"seconds"`
	Params  params.Values `json:"params"`
	Change
	Best int64 `json:"best,omitempty"`

	Study        string       `json:"study,omitempty"`
	Batch        int          `json:"batch,omitempty"`
	Purpose      tune.Purpose `json:"purpose,omitempty"` // "" if the search is not to see it
	LimitSeconds float64      `json:"limit_seconds,omitempty"`

	MemoryMB     float64 `json:"memory_mb,omitempty"` // modelled
	MBSeconds    float64 `json:"mb_seconds,omitempty"`
	VcoreSeconds float64 `json:"vcore_seconds,omitempty"`
	WaitSeconds  float64 `json:"wait_seconds,omitempty"`
	// Applications lists, with spaces between, those that YARN has yet to be asked about.
	Applications string `json:"applications,omitempty"`

	Steps []StepRun `json:"steps,omitempty"` // those that run queries, where Hive showed their times
	Signs Signs     `json:"signs,omitzero"`
	Note  string    `json:"note,omitempty"`
}

// Change is what a run changed besides its Params, and why.
type Change struct {
	StepParams []StepPatch `json:"step_params,omitempty"`
	// Findings are those that a trial put to the test.
	Findings []Finding `json:"findings,omitempty"`
	// Omitted holds the statements that no trial of the job can run, and LeftOut the steps that this one did not need to.
	Omitted []Omission `json:"omitted,omitempty"`
	LeftOut []StepID   `json:"left_out,omitempty"`
}

// Omission is a statement that sampling leaves out.
type Omission struct {
	Step   StepID `json:"step,omitempty"` // "" if it runs no tasks
	Line   int    `json:"line"`
	Reason string `json:"reason"`
}

// Unsampled returns those of some omissions' steps that run tasks.
func Unsampled(omitted []Omission) (steps []StepID) {
	for _, o := range omitted {
		if o.Step != "" {
			steps = append(steps, o.Step)
		}
	}
	return steps
}

// Patch returns all the values that the run changed.
func (r *Run) Patch() Patch { return Patch{Params: r.Params, Steps: r.StepParams} }

// Step returns a step's part in the run, which is empty if it had none.
func (r *Run) Step(id StepID) StepRun {
	for _, step := range r.Steps {
		if step.Step == id {
			return step
		}
	}
	return StepRun{}
}

// StepRun is one step's part in a run.
type StepRun struct {
	Step    StepID      `json:"step"`
	Line    int         `json:"line"`
	Status  tune.Status `json:"status"`
	Seconds float64     `json:"seconds,omitempty"`
	// Rows is how many it printed or wrote, where the client said so.
	Rows     int64     `json:"rows,omitempty"`
	Counters *Counters `json:"counters,omitempty"`
	// Plan and KeepsFiles are there only for trials. The latter is set if a later step could show the files that it writes.
	Plan       *QueryPlan `json:"plan,omitempty"`
	KeepsFiles bool       `json:"keeps_files,omitempty"`
}

// IsPartial reports whether the run only finished what another had begun, so that its time is not the job's.
func (r *Run) IsPartial() bool { return r.Kind == Fallback && r.Purpose == "" }

// IsFinished reports whether the run is of a known kind, has ended, and has figures that can be added up.
func (r *Run) IsFinished() bool {
	const tooMuch = 1e15
	return slices.Contains([]Kind{Original, Tuned, Control, Fallback, Learn, Sample, SetUp, Suggest, Imported}, r.Kind) &&
		slices.Contains([]tune.Status{tune.OK, tune.Failed, tune.TimedOut, tune.Wrong, Cancelled, Discarded}, r.Status) &&
		min(r.Seconds, r.WaitSeconds, r.MemoryMB, r.MBSeconds) >= 0 && max(r.Seconds, r.WaitSeconds, r.MemoryMB, r.MBSeconds) < tooMuch
}

// Middle returns the time at which half of the run was over.
func (r *Run) Middle() float64 { return float64(r.Started) + r.Seconds/2 }

// Spans reports whether a time on a cluster's clock falls within the run.
func (r *Run) Spans(at float64) bool {
	// The two clocks may differ a little, and a run's start is stored rounded down.
	const slack = 1
	return at >= float64(r.Started)-slack && at <= float64(r.Started+1)+r.Seconds+slack
}

// Load returns how many tasks ran at once. Where Hive did not show that, one is taken to have run throughout.
func (r *Run) Load() params.Load {
	switch signs := r.Signs; {
	case r.Seconds > 0 && signs.MapSeconds+signs.ReduceSeconds > 0:
		return params.Load{Maps: signs.MapSeconds / r.Seconds, Reduces: signs.ReduceSeconds / r.Seconds}
	case signs.Maps > 0:
		// The widest stages are taken to have run one after the other, each for half the time.
		return params.Load{Maps: float64(signs.Maps) / 2, Reduces: float64(signs.Reducers) / 2}
	}
	return params.Load{Maps: 0.5, Reduces: 0.5}
}

// WorkSeconds is the run's time without what it spent waiting in a queue.
func (r *Run) WorkSeconds() float64 {
	if r.WaitSeconds >= r.Seconds {
		return r.Seconds
	}
	return r.Seconds - r.WaitSeconds
}

// Cost returns the run's MB-seconds, and whether YARN measured them or they are an estimate.
func (r *Run) Cost() (mbSeconds float64, measured bool) {
	if r.MBSeconds > 0 {
		return r.MBSeconds, true
	}
	return r.MemoryMB * r.WorkSeconds(), false
}

// Signs is what a run shows of itself as a whole.
type Signs struct {
	OutOfMemory bool `json:"out_of_memory,omitempty"`
	// SplitFiles is set if it gave the original's rows, but several files where that has one.
	SplitFiles bool  `json:"split_files,omitempty"`
	Maps       int64 `json:"maps,omitempty"`     // in the widest stage
	Reducers   int64 `json:"reducers,omitempty"` // likewise
	// These add up the time for which tasks held their containers, as far as the client showed it.
	MapSeconds    float64 `json:"map_seconds,omitempty"`
	ReduceSeconds float64 `json:"reduce_seconds,omitempty"`
}
