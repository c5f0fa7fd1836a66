//go:build lab

package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

// A map join keeps the rows in file order and a shuffle join sorts them, so this LIMIT takes others.
const orderDependentJob = `
drop table if exists mart.picked;
create table mart.picked as select c.c_customer_sk from star.customer c join star.tiny t on pmod(c.c_customer_sk, 3) + 1 = t.id limit 3`

func TestLabSamplingCatchesAChangedAnswer(t *testing.T) {
	forEachClient(t, func(t *testing.T, h realHive) {
		h.write("home/tuning.yml", "hive.auto.convert.join.noconditionaltask.size: {choices: [1, 10000000], default_value: 10000000, type: int}")
		output := h.must("hive-advise", slices.Concat([]string{"sample", "--json", "--rounds", "1", "--", "hive"}, h.args("-e", orderDependentJob))...)
		var results []struct {
			Proven bool
			Wrong  []struct {
				Params map[string]string
				Where  string
			}
		}
		if err := json.Unmarshal([]byte(output), &results); err != nil {
			t.Fatal(err)
		}
		if r := results[0]; r.Proven || len(r.Wrong) != 1 || r.Wrong[0].Where != "mart.picked" || r.Wrong[0].Params["hive.auto.convert.join.noconditionaltask.size"] != "1" {
			t.Errorf("the changed answer was not caught: %s", output)
		}
	})
}

// The original breaks its ties in the same way each time, so only its values show what another sort does to them.
func TestLabSamplingComparesTheValuesOfTies(t *testing.T) {
	forEachClient(t, func(t *testing.T, h realHive) {
		h.write("home/tuning.yml", "tez.runtime.io.sort.mb: {choices: [5, 100], default_value: 100, type: int}")
		const ranked = "select sum(n * ws_order_number) from (select ws_order_number, row_number() over (partition by ws_quantity order by ws_item_sk % 2) n " +
			"from star.web_sales where ws_order_number % 4 = 0) r"
		output := h.must("hive-advise", slices.Concat([]string{"sample", "--rounds", "1", "--", "hive"}, h.args("-e", ranked))...)
		wantText(t, output, "barred: tez.runtime.io.sort.mb=5 changed the answer in stdout")
	})
}

func TestLabAKilledSamplerChangesNothing(t *testing.T) {
	forEachClient(t, func(t *testing.T, h realHive) {
		real := filepath.Join(h.lab.State, "real")
		h.query("create external table mart.p_out (id int) partitioned by (dt string) location '" + real + "';" +
			"insert into mart.p_out partition (dt='a') values (7); create table mart.stage (id int); create view mart.v as select * from star.tiny")
		before := h.lab.Snapshot(t, h.query, real)
		job := h.introduce("", "-e", "use mart; drop table if exists stage; create table stage as select id from v;"+
			"from stage insert into p_out partition (dt='a') select id insert overwrite directory '"+real+"' select id;"+
			"insert overwrite table p_out partition (dt) select count(*), 'a' from star.web_sales group by ws_item_sk, ws_bill_customer_sk")

		sampler := h.command("hive-advise", "sample", job)
		if err := sampler.Start(); err != nil {
			t.Fatal(err)
		}
		waitForFiles(t, filepath.Join(h.lab.State, "warehouse/hive_advise_*_mart.db/p_out/dt=a/0*"))
		hives := childrenOf(sampler.Process.Pid)
		_ = sampler.Process.Kill()
		_ = sampler.Wait()
		waitForExit(t, hives)

		// Any sample clears up after a killed one, even one that has nothing to do.
		other := h.introduce("", "-e", "dfs -ls")
		if output, _ := h.command("hive-advise", "sample", other).CombinedOutput(); !strings.Contains(string(output), "skipped") {
			t.Errorf("the second sample printed %s", output)
		}
		if diff := cmp.Diff(before, h.lab.Snapshot(t, h.query, real)); diff != "" {
			t.Errorf("something outside scratch space has changed:\n%s", diff)
		}
		if left, _ := filepath.Glob(filepath.Join(h.lab.State, "warehouse/hive_advise_*")); left != nil {
			t.Errorf("scratch space is left: %v", left)
		}
	})
}

const labPatience = 10 * time.Minute

func waitForFiles(t *testing.T, pattern string) {
	eventually(t, labPatience, pattern, func() bool {
		files, _ := filepath.Glob(pattern)
		return files != nil
	})
}

func childrenOf(pid int) (children []string) {
	lists, _ := filepath.Glob("/proc/" + strconv.Itoa(pid) + "/task/*/children")
	for _, list := range lists {
		text, _ := os.ReadFile(list)
		children = append(children, strings.Fields(string(text))...)
	}
	return children
}

func waitForExit(t *testing.T, pids []string) {
	if pids == nil {
		t.Fatal("the sampler was running no Hive")
	}
	for _, pid := range pids {
		eventually(t, labPatience, "Hive to stop", func() bool {
			program, _ := os.ReadFile("/proc/" + pid + "/cmdline") // empty for a zombie
			return len(program) == 0
		})
	}
}
