// Package model searches keys that it knows nothing of, by a model of the runs so far.
//
// Start at Ask and Judge. Each call may come from a fresh process, so both are pure functions of
// their argument.
package model

import "hive-advise/internal/tune"

// Param is one tunable and the values it may take.
type Param struct {
	Name string
	// Values ascend and include the original's. Booleans are 0 and 1.
	Values []float64
	// Original is the index of the original's value.
	Original int
}

// Point holds an index into Values for each Param.
type Point []int

// Space is what may be searched.
type Space struct {
	Params []Param
	// Allowed reports whether a point obeys the constraints. Nil allows all.
	// The original is always allowed.
	Allowed func(Point) bool
	// Memory is a point's memory relative to the original's. Nil means 1.
	Memory func(Point) float64
}

// Run is one execution of the job.
type Run struct {
	Point   Point
	Purpose tune.Purpose
	Status  tune.Status
	Seconds float64
	// Cost is measured memory-seconds, or 0 if unknown.
	Cost float64
	// Batch groups the runs that saw the same data. Only they are compared.
	Batch int
}

// Study is everything known about one job's search.
type Study struct {
	Space Space
	// Runs are oldest first. Callers cap them at 200.
	Runs []Run
	// Batch is the batch that the next run belongs to.
	Batch int
	// Best is the standing best, or nil.
	Best Point
	// Barred points are never proposed or promoted.
	Barred    []Point
	Objective tune.Objective
	// MaxCost is the multiple of the original's cost that a best may reach
	// under Time. Zero means no limit.
	MaxCost float64
	// ConfirmOnly proposes only what settles the leader, then stops.
	ConfirmOnly bool
	Seed        uint64
}

// Trial is a run to make.
type Trial struct {
	Point   Point
	Purpose tune.Purpose
	// LimitSeconds is when to stop the run and report TimedOut. Zero means never.
	LimitSeconds float64
}

// Verdict is what the runs show.
type Verdict struct {
	// Leader is the best guess, or nil if nothing seems to beat the original.
	Leader Point
	// Best is proven and may be deployed. It is nil if nothing is.
	Best Point
	// Gain is the original's time (or cost) over Best's, else over Leader's.
	// Low and High bound it.
	Gain, Low, High float64
	// Evidence lists the indices into Study.Runs behind Gain.
	Evidence []int
	// Support lists the runs of a similar point that also beat the original.
	// It is set when Best itself ran only once.
	Support []int
	// Seconds is the typical time of Best, else of Leader, in its latest batch.
	Seconds float64
}
