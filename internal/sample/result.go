package sample

import (
	"fmt"
	"io"
	"slices"

	"hive-advise/internal/human"
	"hive-advise/internal/job"
	"hive-advise/internal/params"
	"hive-advise/internal/search"
)

// Result is how the sampling of one job ended.
type Result struct {
	Job  string `json:"job"`
	Name string `json:"name"`
	search.Result
	Rounds      int     `json:"rounds"`
	Runs        int     `json:"runs"`
	HiveSeconds float64 `json:"hive_seconds"`
	// CompareSeconds is the part of that which went on reading the copies.
	CompareSeconds float64        `json:"compare_seconds"`
	Settled        bool           `json:"settled"`            // the search stopped by itself
	Findings       []job.Finding  `json:"findings,omitempty"` // of the original
	Wrong          []WrongAnswer  `json:"wrong,omitempty"`
	LeftOut        []job.Omission `json:"left_out,omitempty"`
	Notes          []string       `json:"notes,omitempty"`
	Script         string         `json:"script,omitempty"` // for a dry run

	Skipped string `json:"skipped,omitempty"`
	Stopped string `json:"stopped,omitempty"`
	Error   string `json:"error,omitempty"`
}

// WrongAnswer names the values that changed an answer, which are barred for the job.
type WrongAnswer struct {
	Params params.Values `json:"params"`
	Where  string        `json:"where"`
}

// Results is the output of the sample command.
type Results []Result

// Failed reports whether a job met an error, or was skipped although the user asked for it.
func (results Results) Failed(all bool) bool {
	return slices.ContainsFunc(results, func(r Result) bool { return r.Error != "" || r.Skipped != "" && !all })
}

// WriteText writes each job's outcome, which ends with its leader.
func (results Results) WriteText(w io.Writer) {
	if len(results) == 0 {
		fmt.Fprintln(w, "no job is known yet; run one through the shim, or import history")
	}
	for _, r := range results {
		switch title := fmt.Sprintf("job %s (%s)", r.Job, human.Line(r.Name)); {
		case r.Script != "":
			fmt.Fprintf(w, "-- %s\n%s", title, r.Script)
			continue
		case r.Skipped != "":
			fmt.Fprintf(w, "%s: skipped: %s\n", title, r.Skipped)
		case r.Error != "":
			fmt.Fprintf(w, "%s: failed: %s\n", title, r.Error)
		case r.Stopped != "":
			fmt.Fprintf(w, "%s: stopped after %d runs: %s\n", title, r.Runs, r.Stopped)
		default:
			fmt.Fprintf(w, "%s: %d rounds, %d runs, %.0f s of Hive time\n", title, r.Rounds, r.Runs, r.HiveSeconds)
		}
		for _, omission := range r.LeftOut {
			fmt.Fprintln(w, "  left out:", human.Line(omission.Reason))
		}
		for _, finding := range r.Findings {
			fmt.Fprintln(w, " ", human.Line(finding.Words()))
		}
		for _, wrong := range r.Wrong {
			fmt.Fprintf(w, "  barred: %s changed the answer in %s\n", wrong.Params, wrong.Where)
		}
		for _, note := range r.Notes {
			fmt.Fprintln(w, "  note:", note)
		}
		if r.Runs > 0 || r.Settled {
			fmt.Fprint(w, "  ")
			r.WriteText(w)
		}
	}
}
