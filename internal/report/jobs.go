// Package report presents what the store knows: the job list, one job in detail, and the HTML report.
package report

import (
	"encoding/json"
	"fmt"
	"io"
	"strconv"

	"hive-advise/internal/config"
	"hive-advise/internal/hiveql"
	"hive-advise/internal/human"
	"hive-advise/internal/job"
	"hive-advise/internal/policy"
	"hive-advise/store"
)

// Summary is what jobs and show both say of a job.
type Summary struct {
	Job          string         `json:"job"`
	Name         string         `json:"name"`
	Engine       string         `json:"engine"`
	Server       string         `json:"server,omitempty"`
	Effects      hiveql.Effects `json:"effects"`
	Mode         job.Mode       `json:"mode"`
	State        policy.State   `json:"state"`
	RunCount     int            `json:"run_count"`
	TotalSeconds float64        `json:"total_seconds"`
	Recent       []float64      `json:"recent_seconds"`
	LastSeen     int64          `json:"last_seen"`
	Best         *job.Best      `json:"best"`
}

func summarise(cfg *config.Config, j *job.Job, best *job.Best) Summary {
	effects, _ := policy.Effects(j)
	recent := j.Times.Seconds()
	if recent == nil {
		recent = []float64{}
	}
	return Summary{
		Job: j.ID, Name: j.Name, Engine: j.Engine, Server: j.Server, Effects: effects, Mode: policy.Mode(j, cfg.Mode),
		State: policy.StateOf(j, cfg.Mode, best), RunCount: j.Runs, TotalSeconds: j.TotalSeconds, Recent: recent,
		LastSeen: j.LastSeen, Best: best,
	}
}

// Jobs is the output of the jobs command.
type Jobs []Listed

// Listed is a Summary whose best goes from the store to the output without being decoded.
type Listed struct {
	Summary
	BestJSON json.RawMessage `json:"best"` // hides Summary.Best, which has only its source and gain
}

// ListJobs returns every job, those that have taken the most time first.
func ListJobs(cfg *config.Config, st *store.Store) (Jobs, error) {
	jobs, err := st.JobsInBrief()
	if err != nil {
		return nil, err
	}
	bests, err := st.BestsInBrief()
	list := make(Jobs, len(jobs))
	for i := range jobs {
		best := bests[jobs[i].ID]
		list[i] = Listed{summarise(cfg, &jobs[i], best.Best), best.JSON}
	}
	return list, err
}

// WriteText writes the list as a table.
func (jobs Jobs) WriteText(w io.Writer) {
	if len(jobs) == 0 {
		fmt.Fprintln(w, "no job is known yet; run one through the shim, or import history")
		return
	}
	rows := make([][]cell, len(jobs))
	for i, j := range jobs {
		last := "-"
		if n := len(j.Recent); n > 0 {
			last = human.Duration(j.Recent[n-1])
		}
		rows[i] = []cell{
			{j.Job, faint}, {string(j.Effects), plain}, {string(j.Mode), plain}, {strconv.Itoa(j.RunCount), plain},
			{last, plain}, {human.Plot(j.Recent), plain}, j.shortBest(), {j.Name, bold},
		}
	}
	s := newScreen(w)
	defer s.Flush()
	s.table([]column{
		{title: "JOB"}, {title: "EFFECTS", spare: 2}, {title: "MODE", spare: 3}, {title: "RUNS", right: true, spare: 1},
		{title: "LAST", right: true}, {title: "RECENT"}, {title: "BEST"}, {title: "NAME"},
	}, rows)
}

func (s Summary) shortBest() cell {
	switch s.State {
	case policy.Tuned:
		return cell{fmt.Sprintf("%.2f×", s.Best.Gain), green}
	case policy.Pinned:
		return cell{string(policy.Pinned), green}
	case policy.Withheld:
		return cell{string(policy.Withheld), yellow}
	}
	return cell{"-", faint}
}

// whyWithheld says why the shim would not use a best of this job, with the remedy, or returns "".
func whyWithheld(cfg *config.Config, j *job.Job) string {
	return policy.WhyWithheld(j, cfg.Mode).Words(j.ID)
}
