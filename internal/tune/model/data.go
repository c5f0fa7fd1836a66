package model

import (
	"math"
	"slices"

	"hive-advise/internal/tune"
)

// An observation is a run that says something about speed.
type observation struct {
	run      int     // index into the runs
	point    int     // index into dataset.points
	group    int     // runs on the same data share a group
	value    float64 // log time; under Cost, log cost per unit of Space.Memory
	logCost  float64
	censored bool // value is a lower bound
	imported bool
}

// A dataset is a job's timed runs as the model reads them.
type dataset struct {
	points []Point // distinct; the first is the original
	obs    []observation
	groups int
}

// newDataset keeps the runs that were timed, and imported ones if asked to.
func newDataset(space Space, objective tune.Objective, runs []Run, withImported bool) dataset {
	type groupKey struct {
		batch    int
		imported bool
	}
	groups := map[groupKey]int{}
	d := dataset{points: []Point{space.Original()}}
	unit := logCostUnit(space, runs)
	for i, r := range runs {
		imported := r.Purpose == tune.Imported
		if !timed(space, r) || imported && !withImported {
			continue
		}
		key := groupKey{r.Batch, imported}
		if _, seen := groups[key]; !seen {
			groups[key] = len(groups)
		}
		point := indexOf(d.points, r.Point)
		if point < 0 {
			point = len(d.points)
			d.points = append(d.points, r.Point)
		}
		o := observation{run: i, point: point, group: groups[key], value: math.Log(r.Seconds), censored: r.Status == tune.TimedOut, imported: imported}
		memory := space.logMemory(r.Point)
		o.logCost = o.value + memory
		if tune.Positive(r.Cost) {
			o.logCost = math.Log(r.Cost) - unit
		}
		if objective == tune.Cost {
			o.value = o.logCost - memory
		}
		d.obs = append(d.obs, o)
	}
	d.groups = len(groups)
	return d
}

func timed(space Space, r Run) bool {
	return (r.Status == tune.OK || r.Status == tune.TimedOut) && tune.Positive(r.Seconds) && space.contains(r.Point)
}

// logCostUnit converts between measured costs and Memory × Seconds, so that
// runs with and without a measured cost can be compared.
func logCostUnit(space Space, runs []Run) float64 {
	var ratios []float64
	for _, r := range runs {
		if timed(space, r) && tune.Positive(r.Cost) {
			ratios = append(ratios, math.Log(r.Cost/r.Seconds)-space.logMemory(r.Point))
		}
	}
	return tune.Median(ratios)
}

// withKnownPart returns the dataset with the whole objective as its values.
func (d dataset) withKnownPart(s Study) dataset {
	d.obs = slices.Clone(d.obs)
	for i, o := range d.obs {
		d.obs[i].value += s.knownPart(d.points[o.point])
	}
	return d
}
