package search

import (
	"testing"

	"hive-advise/internal/params"
)

func TestTheSearchKeepsToTheMemoryRules(t *testing.T) {
	tuning, err := params.ParseTuning([]byte(
		params.MapJoinSize + ": {choices: [10000000, 500000000, 670000000], default_value: 10000000, type: int}\n" +
			params.AutoJoin + ": {choices: [true, false], default_value: true, type: boolean}"))
	if err != nil {
		t.Fatal(err)
	}
	s := newSpace(&params.Scope{Tuning: tuning, Engine: params.Tez}, nil, func(*params.Param, float64) bool { return true })
	// The heap is 819 MB.
	for _, test := range []struct {
		size, joins string
		allowed     bool
	}{{"500000000", "true", true}, {"670000000", "false", true}, {"670000000", "true", false}} {
		if point, _ := s.nearest(params.Values{params.MapJoinSize: test.size, params.AutoJoin: test.joins}); s.Allowed(point) != test.allowed {
			t.Errorf("want %+v", test)
		}
	}
}
