package search

import (
	"math"
	"slices"

	"hive-advise/internal/params"
	"hive-advise/internal/tune/model"
)

// space translates between Hive's parameter values and the tuner's points.
type space struct {
	model.Space
	scope  *params.Scope
	params []*params.Param
}

// newSpace offers each parameter the values that usable accepts, and its original one. base is
// in force besides.
func newSpace(scope *params.Scope, base params.Values, usable func(p *params.Param, value float64) bool) *space {
	s := &space{scope: scope}
	for _, p := range scope.Searchable() {
		original := scope.Original(p)
		values := slices.DeleteFunc(slices.Clone(p.Choices), func(v float64) bool { return v == original || !usable(p, v) })
		if len(values) == 0 {
			continue
		}
		at, _ := slices.BinarySearch(values, original)
		s.params = append(s.params, p)
		s.Params = append(s.Params, model.Param{Name: p.Name, Values: slices.Insert(values, at, original), Original: at})
	}
	if constrained := s.indices(params.IsConstrained); constrained != nil {
		s.Allowed = remember(constrained, func(point model.Point) bool {
			return scope.CheckProposal(s.change(point).With(base)) == nil
		})
	}
	if containers := s.indices(params.IsContainer); containers != nil {
		original := scope.Memory(nil, params.TypicalLoad())
		s.Memory = remember(containers, func(point model.Point) float64 { return scope.Memory(s.change(point), params.TypicalLoad()) / original })
	}
	return s
}

func (s *space) indices(matches func(key string) bool) (found []int) {
	for i, p := range s.params {
		if matches(p.Name) {
			found = append(found, i)
		}
	}
	return found
}

// remember caches a function that depends on a few coordinates, as the tuner asks it thousands of times.
func remember[T any](coordinates []int, compute func(model.Point) T) func(model.Point) T {
	known := map[string]T{}
	var key []byte
	return func(point model.Point) T {
		key = key[:0]
		for _, i := range coordinates {
			key = append(key, byte(point[i]), byte(point[i]>>8))
		}
		result, ok := known[string(key)]
		if !ok {
			result = compute(point)
			known[string(key)] = result
		}
		return result
	}
}

// change returns the values in which a point differs from the original.
func (s *space) change(point model.Point) params.Values {
	change := params.Values{}
	for i, p := range s.Params {
		if point[i] != p.Original {
			change[p.Name] = s.params[i].Format(p.Values[point[i]])
		}
	}
	return change
}

// nearest returns the point closest to a change, and whether it is that change exactly.
func (s *space) nearest(change params.Values) (point model.Point, exact bool) {
	point, found := s.Original(), 0
	for i, p := range s.params {
		text, changed := change[p.Name]
		if !changed {
			continue
		}
		value, err := p.Parse(text)
		if err != nil {
			continue
		}
		values := s.Params[i].Values
		for at := range values {
			if math.Abs(values[at]-value) < math.Abs(values[point[i]]-value) {
				point[i] = at
			}
		}
		if values[point[i]] == value {
			found++
		}
	}
	return point, found == len(change)
}
