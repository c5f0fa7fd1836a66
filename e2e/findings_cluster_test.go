//go:build lab

package e2e

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"hive-advise/internal/job"
	"hive-advise/internal/labtest"
	"hive-advise/internal/report"
)

const copiedSettings = `SET hive.tez.container.size=4096;
SET hive.auto.convert.join=false;
DROP TABLE IF EXISTS @;
CREATE TABLE @ STORED AS ORC AS SELECT s.k, count(*) n FROM large l JOIN small s ON s.k = l.k GROUP BY s.k;
`

// TestLabJobIsDiagnosedOnYARN tries one candidate. Whether it is proven rests on the clock, and is for the benchmark to say.
func TestLabJobIsDiagnosedOnYARN(t *testing.T) {
	cluster := labtest.StartCluster(t)
	cluster.Query(t, "CREATE TABLE large STORED AS ORC AS SELECT pos % 10 AS k FROM (SELECT posexplode(split(space(99999), ' '))) t;"+
		"CREATE TABLE small STORED AS ORC AS SELECT DISTINCT k FROM large")
	for _, client := range []string{"cli", "beeline"} {
		h := onCluster(t, cluster, client == "beeline")
		h.write("home/config.yml", "resource_managers: ["+cluster.ResourceManager+"]")
		h.write("night.sql", strings.ReplaceAll(copiedSettings, "@", "by_"+client))
		result := h.sample(slices.Concat([]string{"--rounds", "1", "--", "hive"}, h.args("-f", "night.sql"))...)
		for _, rule := range []job.Rule{"shuffle-join", "idle-memory", "idle-master"} {
			if !slices.ContainsFunc(result.Findings, func(f job.Finding) bool { return f.Rule == rule && f.Params != nil }) {
				t.Errorf("%s: no %s in %+v", client, rule, result)
			}
		}
		var shown struct{ Runs []report.Run }
		mustSucceed(t, json.Unmarshal([]byte(h.must("hive-advise", "show", "--json", result.Job)), &shown))
		original, candidate := shown.Runs[0], shown.Runs[1]
		if !original.CostMeasured || !candidate.CostMeasured || candidate.Cost/candidate.Seconds > 0.7*original.Cost/original.Seconds {
			t.Errorf("%s: YARN gave the original %+v, and the candidate %+v", client, original, candidate)
		}
		if last := shown.Runs[len(shown.Runs)-1]; last.Kind != job.SetUp || !last.CostMeasured {
			t.Errorf("%s: the set-up is stored as %+v", client, last)
		}
	}
}
