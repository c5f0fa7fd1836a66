package diagnose

import (
	"slices"
	"strings"

	"hive-advise/internal/job"
	"hive-advise/internal/params"
)

// This file says which keys a blind search may spend runs on.

// Probes returns, for a step, the furthest values of each key that acts only through the plan. EXPLAIN
// shows whether they act at all, and a plan's Unmoved lists by its rule each that does not.
func Probes(step job.StepID, scope *params.Scope) (probes []job.Finding) {
	keys := []string{params.AutoJoin, params.SkewJoin, params.Optimiser, params.MapGrouping, params.Vectorized}
	if !scope.IsOff(nil, params.AutoJoin) { // otherwise they would act only together with it
		keys = append(keys, params.DirectJoin, params.MapJoinSize)
	}
	for _, p := range scope.Searchable() {
		if !slices.Contains(keys, p.Name) {
			continue
		}
		for _, value := range slices.Compact([]float64{p.Choices[0], p.Choices[len(p.Choices)-1]}) {
			if change := (params.Values{p.Name: p.Format(value)}); value != scope.Original(p) {
				probes = append(probes, job.Finding{Step: step, Rule: job.Rule(change.String()), Params: change})
			}
		}
	}
	return probes
}

// KeepsPlan reports whether Hive has planned a step alike at each of a key's probes.
func KeepsPlan(key string, step job.StepRun, scope *params.Scope) bool {
	probes := slices.DeleteFunc(Probes(step.Step, scope), func(f job.Finding) bool { return f.Params[key] == "" })
	return len(probes) > 0 && step.Plan != nil && !slices.ContainsFunc(probes, func(f job.Finding) bool { return !slices.Contains(step.Plan.Unmoved, f.Rule) })
}

// CanAct reports whether a key could have any effect on a step. With no plan to go by, it could.
func CanAct(key string, plan *job.QueryPlan) bool {
	var needs func(job.PlannedStage) bool
	switch key {
	case params.AutoJoin, params.DirectJoin, params.MapJoinSize, params.Optimiser, "hive.mapjoin.smalltable.filesize":
		needs = func(s job.PlannedStage) bool { return s.JoinsShuffle || s.Held != nil }
	case params.SkewJoin:
		needs = func(s job.PlannedStage) bool { return s.JoinsShuffle }
	case params.TezUnordered:
		needs = func(s job.PlannedStage) bool { return s.Held != nil || len(s.Shuffled) == 1 && s.Shuffled[0].Unkeyed }
	case params.MinReduction, "hive.map.aggr.hash.percentmemory":
		needs = func(s job.PlannedStage) bool { return s.Groups }
	case params.Reduces, params.ReducersMax, params.ReducerBytes, params.AutoReducers:
		needs = func(s job.PlannedStage) bool {
			return slices.ContainsFunc(s.Shuffled, func(side job.Side) bool { return !side.Unkeyed })
		}
	default:
		if !slices.Contains([]string{params.TezSort, params.MRSort, params.ReduceMemory}, key) && !strings.Contains(key, ".shuffle.") && !strings.HasPrefix(key, "mapreduce.reduce.") {
			return true
		}
		needs = func(s job.PlannedStage) bool { return s.Reduces }
	}
	return plan == nil || plan.Has(needs)
}
