package search

import (
	"fmt"
	"io"

	"hive-advise/internal/job"
	"hive-advise/internal/params"
)

// Result is where a search stands.
type Result struct {
	// Leader is the best guess. It is nil if nothing seems to beat the original.
	Leader params.Values   `json:"leader"`
	Steps  []job.StepPatch `json:"leader_steps,omitempty"` // its values for single steps
	Proven bool            `json:"proven"`
	job.Proof
}

func newResult(patch job.Patch, proven bool, gains job.Proof) Result {
	return Result{Leader: patch.Params.With(nil), Steps: patch.Steps, Proven: proven, Proof: gains}
}

// Patch returns all of the leader's values.
func (r Result) Patch() job.Patch { return job.Patch{Params: r.Leader, Steps: r.Steps} }

// WriteText writes the leader in one line.
func (r Result) WriteText(w io.Writer) {
	switch {
	case r.Leader == nil:
		fmt.Fprintln(w, "leader: the original; nothing has beaten it")
	case r.Proven:
		fmt.Fprintf(w, "leader, proven %s: %s\n", r.Describe(), r.Patch())
	default:
		fmt.Fprintf(w, "leader, not proven, perhaps %s: %s\n", r.Describe(), r.Patch())
	}
}
