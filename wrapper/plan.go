package wrapper

import (
	"hive-advise/internal/call"
	"hive-advise/internal/config"
	"hive-advise/internal/job"
	"hive-advise/internal/local"
	"hive-advise/internal/params"
	"hive-advise/internal/policy"
	"hive-advise/internal/search"
	"hive-advise/store"
)

// watchedRuns is as many real runs as tune.Review looks at.
const watchedRuns = 60

// makePlan gathers what the policy needs, and asks it. It changes nothing: the shim carries the
// plan out and explain prints it. st is nil if there is no store yet.
func makePlan(cfg *config.Config, st *store.Store, in *local.Call) (*policy.Plan, error) {
	history, err := recall(cfg, st, in)
	if err != nil {
		return nil, err
	}
	return withStudy(in, policy.Decide(in.Subject(), history)), nil
}

func recall(cfg *config.Config, st *store.Store, in *local.Call) (h policy.History, err error) {
	h.DefaultMode = cfg.Mode
	if st == nil {
		return h, nil
	}
	if h.IsKnown, err = in.Recall(st); !h.IsKnown || err != nil {
		return h, err
	}
	if h.Best, err = st.Best(in.Job.ID); err != nil {
		return h, err
	}
	if h.Best != nil {
		h.Best.Own = in.Call.ScrubValues(h.Best.Own) // as the job's are, even before an upgrade has got to it
	}
	if h.Best != nil && h.Best.Source != job.Pinned {
		h.Runs, err = st.RealRuns(h.Best, watchedRuns)
	}
	if err == nil && policy.MayLearn(in.Subject(), h) && in.Job.SettledStudy != in.Study() {
		h.Trial, err = search.New(cfg, st, in, job.Learn).Ask()
	}
	return h, err
}

// untuned returns the plan that runs the original.
func untuned(in *local.Call, cause job.Cause, subject string) *policy.Plan {
	return withStudy(in, policy.Untuned(in.Subject(), job.Reason{Cause: cause, Subject: subject}))
}

// withStudy lets the search see an ordinary run of the original.
func withStudy(in *local.Call, plan *policy.Plan) *policy.Plan {
	if plan.Run.Kind == job.Original {
		plan.Run.Study = in.Study()
	}
	return plan
}

// firstStart says how the plan starts Hive.
func firstStart(plan *policy.Plan, private call.Private) call.Start {
	start := call.Start{Placement: plan.Placement, Marks: plan.Marks, Major: plan.Scope.HiveMajor, Own: params.Values{}}
	if plan.Swaps() && plan.Journal {
		start.Own = private.Journal()
	}
	if plan.Counts {
		start.Own[params.TezSummary] = "true"
	}
	return start
}

// describePlan words a plan, and reports whether that is news to the caller.
func describePlan(plan *policy.Plan) (text string, isNews bool) {
	id := plan.Job.ID
	text = plan.Reason.Words(id)
	switch {
	case plan.Withdraws:
		return "best withdrawn: " + text + "; `hive-advise sample " + id + "` looks for another", true
	case plan.Withholds && len(plan.Closed) > 0:
		return "best withheld: " + job.Reason{Cause: job.NoResumableStep, Subject: text}.Words(id), true
	case plan.Withholds:
		return "best withheld: " + text, true
	case !plan.Swaps():
		return text, plan.Run.Kind == job.Control
	}
	text += " " + plan.Placement.Applied.String()
	if left := plan.Placement.Left; left != nil {
		text += "; the rest is withheld: " + job.AllWords(left, id)
	}
	return text, true
}
