package tune

import (
	"math"
	"slices"
)

// Median returns 0 for no values.
func Median(values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[len(sorted)/2] + sorted[(len(sorted)-1)/2]) / 2
}

// Positive reports whether x is a number above 0.
func Positive(x float64) bool {
	return x > 0 && !math.IsInf(x, 1)
}
