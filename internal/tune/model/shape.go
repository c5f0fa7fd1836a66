package model

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// A shape is one way in which a parameter may act on log time: a curve over
// its values, zero at the original's, times a normally distributed weight.
type shape struct {
	curve    []float64
	mean, sd float64 // of the weight
	chance   float64 // prior probability among the shapes it competes with
}

// maxKnots bounds the places where a shape may jump or bend.
const maxKnots = 9

// genericShapes lists what any parameter may do: a steady slope, a cliff, a
// penalty that grows towards one end, or a valley.
func genericShapes(p Param) []shape {
	knots := p.spread(maxKnots)
	last := float64(len(p.Values) - 1)
	var cliffs, ramps, valleys [][]float64
	for _, k := range knots {
		knot := float64(k)
		if k > 0 {
			cliffs = append(cliffs, newCurve(p, func(v float64) float64 { return min(1, max(0, knot-v)) }))
		}
		if k == 0 || knot == last {
			continue
		}
		ramps = append(ramps,
			newCurve(p, func(v float64) float64 { return max(0, knot-v) }),
			newCurve(p, func(v float64) float64 { return max(0, v-knot) }))
		valleys = append(valleys, newCurve(p, func(v float64) float64 { return (v - knot) * (v - knot) }))
	}
	var shapes []shape
	total := 0.0
	add := func(chance, mean, sd float64, curves ...[]float64) {
		for _, curve := range curves {
			shapes = append(shapes, shape{curve, mean, sd, chance / float64(len(curves))})
			total += chance / float64(len(curves))
		}
	}
	// Columns: relative chance, then the mean and deviation of the weight.
	add(0.25, 0, 1, newCurve(p, func(v float64) float64 { return v }))
	add(0.4, 0, 1, cliffs...)
	// Too little or too much of a resource hurts more often than it helps.
	add(0.4, 1.1, 0.8, ramps...)
	add(0.15, 1.1, 0.6, valleys...)
	for i := range shapes {
		shapes[i].chance /= total
	}
	return shapes
}

// newCurve tabulates f with a range of one and a zero at the original's value.
func newCurve(p Param, f func(v float64) float64) []float64 {
	curve := make([]float64, len(p.Values))
	for v := range curve {
		curve[v] = f(float64(v))
	}
	floats.AddConst(-curve[p.Original], curve)
	floats.Scale(1/span(curve), curve)
	return curve
}

func span(curve []float64) float64 {
	return floats.Max(curve) - floats.Min(curve)
}

// waves returns the cosines whose sum, with standard normal weights, is a
// parameter's background effect. The shorter a wave, the lower it is.
func waves(p Param) [][]float64 {
	var curves [][]float64
	for k := 1.0; k <= 4 && k < float64(len(p.Values)); k++ {
		curve := newCurve(p, func(v float64) float64 { return math.Cos(math.Pi * k * (v + 0.5) / float64(len(p.Values))) })
		floats.Scale(1/k, curve)
		curves = append(curves, curve)
	}
	return curves
}
