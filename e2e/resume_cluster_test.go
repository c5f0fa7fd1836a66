//go:build lab

package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"hive-advise/internal/labtest"
	"hive-advise/internal/params"
)

// tooSmall holds, by engine, a container in which a map task runs out of memory.
var tooSmall = map[string][]string{
	params.Tez:       {"hive.tez.container.size=256", "tez.runtime.io.sort.mb=120"},
	params.MapReduce: {"mapreduce.map.memory.mb=256", "mapreduce.task.io.sort.mb=120"},
}

// onCluster returns a sandbox whose shim stands before one of the cluster's clients.
func onCluster(t *testing.T, cluster *labtest.Cluster, beeline bool) realHive {
	h := realHive{sandbox: newSandbox(t), server: beeline, query: func(sql string) string { return cluster.Query(t, sql) }}
	h.lab = &labtest.Lab{Hive: cluster.Hive, BeelineAsHive: cluster.BeelineAsHive}
	if beeline {
		h.flags = []string{"-u", cluster.URL, "--outputformat=tsv2", "--showHeader=false"}
	}
	h.sandbox = h.with("PATH=" + strings.Join([]string{linksDir, filepath.Dir(h.program()), "/usr/bin", "/bin"}, ":"))
	return h
}

// TestLabAppendIsResumedOnYARN covers each client, engine and kind of table: every pair of them by
// default, and every combination at full size.
func TestLabAppendIsResumedOnYARN(t *testing.T) {
	cluster := labtest.StartCluster(t)
	cluster.Query(t, "CREATE TABLE source STORED AS ORC AS SELECT pos % 10 AS k FROM (SELECT posexplode(split(space(999), ' '))) t")
	for _, client := range []string{"cli", "beeline"} {
		t.Run(client, func(t *testing.T) {
			t.Parallel()
			for _, engine := range []string{params.Tez, params.MapReduce} {
				for _, acid := range []bool{false, true} {
					if isPair := acid == (engine == params.Tez) == (client == "cli"); isPair || stressSize(0, 1) == 1 {
						appendOnce(t, onCluster(t, cluster, client == "beeline"), fmt.Sprintf("%s_%s_%v", client, engine, acid), engine, acid)
					}
				}
			}
		})
	}
}

func appendOnce(t *testing.T, h realHive, table, engine string, acid bool) {
	h.query(fmt.Sprintf("CREATE TABLE %s (k INT, n BIGINT) STORED AS ORC TBLPROPERTIES ('transactional'='%v')", table, acid))
	h.write("night.sql", fmt.Sprintf("SET hive.execution.engine=%s;\nSELECT 'start';\n"+
		"INSERT INTO %s SELECT k, count(*) FROM source GROUP BY k;\nSELECT 'end';\n", engine, table))
	recorded := h.hive("", "-f", "night.sql")
	if recorded.Code != 0 {
		t.Fatalf("%s: %+v", table, recorded)
	}
	failing := tooSmall[engine]
	if h.server && engine == params.MapReduce { // the server's whitelist lacks the sort buffer
		failing = []string{"mapreduce.reduce.shuffle.input.buffer.percent=2"} // no reducer starts with it
	}
	h.pin("default."+table, failing...)
	resumed := h.hive("", "-f", "night.sql")
	if resumed.Code != 0 || resumed.Stdout != recorded.Stdout {
		t.Errorf("%s: %+v", table, resumed)
	}
	for _, sign := range []string{"application_", "going on from night.sql:3", "the best is withdrawn"} {
		wantText(t, resumed.Stderr, sign)
	}
	// Reading the rows themselves leaves no room for stale statistics.
	if rows := strings.Count(h.query("SELECT n FROM "+table), "100\n"); rows != 20 {
		t.Errorf("%s: two nights stored %d rows", table, rows)
	}
	t.Logf("%s: resumed", table)
}
