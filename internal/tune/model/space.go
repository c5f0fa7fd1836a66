package model

import (
	"math"
	"slices"

	"hive-advise/internal/tune"
)

// Original returns the point of the unchanged command.
func (s Space) Original() Point {
	p := make(Point, len(s.Params))
	for i, param := range s.Params {
		p[i] = param.Original
	}
	return p
}

// contains guards against points stored under an earlier space.
func (s Space) contains(p Point) bool {
	if len(p) != len(s.Params) {
		return false
	}
	for i, v := range p {
		if v < 0 || v >= len(s.Params[i].Values) {
			return false
		}
	}
	return true
}

func (s Space) allows(p Point) bool {
	return s.Allowed == nil || s.changes(p) == 0 || s.Allowed(p)
}

func (s Space) logMemory(p Point) float64 {
	if s.Memory == nil {
		return 0
	}
	if m := s.Memory(p); tune.Positive(m) {
		return math.Log(m)
	}
	return 0
}

// changes counts the parameters in which p differs from the original.
func (s Space) changes(p Point) int {
	count := 0
	for i, v := range p {
		if v != s.Params[i].Original {
			count++
		}
	}
	return count
}

// offset is the signed distance of a value from the original's, as a share of
// the range. It counts ranks, so that linear and doubling lists behave alike.
func (p Param) offset(v int) float64 {
	return float64(v-p.Original) / float64(max(1, len(p.Values)-1))
}

// reaches reports whether v is as far from the original's value as mark is,
// or further, on the same side.
func (p Param) reaches(v, mark int) bool {
	if mark > p.Original {
		return v >= mark
	}
	return v <= mark
}

// spread returns up to limit evenly spaced value indices with both ends, and
// the original's.
func (p Param) spread(limit int) []int {
	count := min(limit, len(p.Values))
	indices := []int{p.Original}
	for i := range count {
		indices = append(indices, i*(len(p.Values)-1)/max(1, count-1))
	}
	slices.Sort(indices)
	return slices.Compact(indices)
}

func (p Point) with(param, v int) Point {
	q := slices.Clone(p)
	q[param] = v
	return q
}

func indexOf(points []Point, p Point) int {
	return slices.IndexFunc(points, func(q Point) bool { return slices.Equal(p, q) })
}
