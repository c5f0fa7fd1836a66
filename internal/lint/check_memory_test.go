package lint

import (
	"fmt"
	"slices"
	"testing"

	"hive-advise/internal/hiveql"
	"hive-advise/internal/params"
)

func TestLintAndPinDrawTheSameLines(t *testing.T) {
	site := params.Values{
		params.Container: "4096", "tez.task.launch.cmd-opts": "-Xmx${heap}m", "heap": "1536",
		params.MapMemory: "4096", params.ChildOpts: "-Xmx1536m",
	}
	for _, rule := range params.HeapRules {
		scope := &params.Scope{Engine: rule.Engine, Site: func(key string) (string, bool) { return site[key], site[key] != "" }}
		largest := 1535
		if rule.Key == params.MapJoinSize {
			largest = 1024 << 20
		}
		for value, broken := range map[int]bool{largest: false, largest + 1: true} {
			s := newSession(scope)
			s.script(fmt.Sprintf("set %s=%d;", rule.Key, value), "a.sql", nil, hiveql.Dialect(0))
			warned := slices.ContainsFunc(s.finish(), func(f Finding) bool {
				return f.Rule == "sort-buffer-too-large" || f.Rule == "map-join-too-large"
			})
			if err := scope.Check(params.Values{rule.Key: fmt.Sprint(value)}); warned != broken || (err != nil) != broken {
				t.Errorf("%s=%d on %s: lint warns: %v; pin says %v", rule.Key, value, rule.Engine, warned, err)
			}
		}
	}
}
