package diagnose

import (
	"fmt"
	"slices"
	"strings"

	"hive-advise/internal/job"
	"hive-advise/internal/params"
)

// This file holds what no setting can fix.

func (e *exam) smallFiles() {
	const many, small = 100, 4 * megabyte
	if c := e.Counters; c.InputFiles >= many && c.InputBytes/c.InputFiles < small {
		e.advise(SmallFiles, fmt.Sprintf("it reads %d files of %s each", c.InputFiles, size(float64(c.InputBytes/c.InputFiles))),
			"have the job that writes them make fewer, or compact them, as with ALTER TABLE … CONCATENATE")
	}
}

// statistics matter where there is a join to plan.
func (e *exam) statistics() {
	if !e.Plan.Has(func(s job.PlannedStage) bool { return s.JoinsShuffle || s.Held != nil }) {
		return
	}
	var aliases []string
	for _, s := range e.Plan.Stages {
		aliases = append(aliases, s.Unanalysed...)
	}
	if slices.Sort(aliases); aliases != nil {
		e.advise(NoStatistics, "Hive plans its joins with no statistics for the columns of "+strings.Join(slices.Compact(aliases), ", "),
			"run ANALYZE TABLE … COMPUTE STATISTICS FOR COLUMNS after each load")
	}
}

func (e *exam) crossProduct() {
	if e.Counters.CrossProduct {
		e.advise(CrossProduct, "Hive joins every row with every other, in a step that keeps tasks busy for "+e.busyText(),
			"give the join an equality, or make sure that one side is a single row")
	}
}

// CanAct reports whether a key could have any effect on a run's steps. With no plan to go by, it could.
func CanAct(key string, steps []job.StepRun) bool {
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
	return len(steps) == 0 || slices.ContainsFunc(steps, func(s job.StepRun) bool { return s.Plan == nil || s.Plan.Has(needs) })
}
