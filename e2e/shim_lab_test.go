//go:build lab

package e2e

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"hive-advise/internal/labtest"
)

// realHive is a sandbox whose shim stands before the lab's classic CLI, or before a `hive` that is
// Beeline, as in Hive 4.
type realHive struct {
	*sandbox
	lab    *labtest.Lab
	flags  []string // those that every call needs
	query  func(sql string) string
	server bool
}

func forEachClient(t *testing.T, test func(*testing.T, realHive)) {
	for _, client := range []string{"cli", "beeline"} {
		t.Run(client, func(t *testing.T) {
			t.Parallel()
			h := realHive{sandbox: newSandbox(t), lab: labtest.New(t), server: client == "beeline"}
			program := h.lab.Hive
			h.query = func(sql string) string { return h.lab.Query(t, sql) }
			if h.server {
				url := h.lab.StartServer(t)
				program, h.query = h.lab.BeelineAsHive, h.lab.ServerQuery(t, url)
				h.flags = []string{"-u", url + ";password=CANARY", "--outputformat=tsv2", "--showHeader=false"}
			}
			h.sandbox = h.with("HIVE_LAB_STATE="+h.lab.State, "HIVE_ADVISE_SECRET_PASSWORD=CANARY",
				"PATH="+strings.Join([]string{linksDir, filepath.Dir(program), "/usr/bin", "/bin"}, ":"))
			test(t, h)
			files, _ := filepath.Glob(h.path("home/store.db*"))
			for _, file := range files {
				if content, _ := os.ReadFile(file); bytes.Contains(content, []byte("CANARY")) {
					t.Errorf("%s holds the password", file)
				}
			}
		})
	}
}

func (h realHive) args(args ...string) []string { return slices.Concat(h.flags, args) }

// hive makes a call through the shim, with stdin if that is not "".
func (h realHive) hive(stdin string, args ...string) labtest.Result {
	var stdout, stderr bytes.Buffer
	command := h.command("hive", h.args(args...)...)
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader(stdin), &stdout, &stderr
	_ = command.Run() // the status is in the result
	return labtest.Result{Stdout: stdout.String(), Stderr: stderr.String(), Code: command.ProcessState.ExitCode()}
}

// introduce lets the store see a job without the time that a real run takes, and returns its id.
func (h realHive) introduce(stdin string, args ...string) string {
	h.t.Helper()
	h.write("quick/bin/hive", "#!/bin/sh\n[ \"$QUICK\" ] && exit 0\nexec "+h.program()+" \"$@\"\n")
	quick := h
	quick.sandbox = h.with("QUICK=1", "HIVE_ADVISE_REAL_HIVE="+h.path("quick/bin/hive"), "HIVE_HOME="+filepath.Dir(filepath.Dir(h.program())))
	quick.hive(stdin, args...)
	command := h.command("hive-advise", slices.Concat([]string{"explain", "--json", "--", "hive"}, h.args(args...))...)
	command.Stdin = strings.NewReader(stdin)
	output, err := command.Output()
	var explanation struct{ Job string }
	if err != nil || json.Unmarshal(output, &explanation) != nil {
		h.t.Fatalf("explain: %v: %s", err, output)
	}
	return explanation.Job
}

func (h realHive) program() string {
	if h.server {
		return h.lab.BeelineAsHive
	}
	return h.lab.Hive
}

// The lab's JVM has less heap than this sort buffer, whatever container it is promised.
var failingValues = []string{"hive.tez.container.size=8192", "tez.runtime.io.sort.mb=4000"}

func (h realHive) pin(job string, values ...string) {
	h.t.Helper()
	h.must("hive-advise", append([]string{"pin", job}, values...)...)
}

func TestLabShim(t *testing.T) {
	forEachClient(t, func(t *testing.T, h realHive) {
		h.query("create table mart.log (id int); create table mart.p_days (id int) partitioned by (dt string)")
		const needsSorting = "select name, count(*) from star.tiny where id = 1 group by name"

		showing := []string{"--hiveconf", "hive.exec.reducers.max=600", "-e", "set hive.exec.reducers.max; select 1"}
		shown := h.introduce("", showing...)
		refusal, _ := h.command("hive-advise", "pin", shown, "hive.exec.reducers.max=7").CombinedOutput()
		wantText(t, string(refusal), "the SQL reads hive.exec.reducers.max")
		h.pin(shown, "tez.runtime.io.sort.mb=33")
		if r := h.hive("", showing...); r.Stdout != "hive.exec.reducers.max=600\n1\n" {
			t.Errorf("a key that the job prints was changed: %+v", r)
		}

		printing := []string{"-e", "select 'first'; insert overwrite table mart.p_days partition (dt='2031-03-04') select count(*) from star.tiny group by name; select count(*) from mart.p_days"}
		job := h.introduce("", printing...)
		h.must("hive-advise", "vouch", job)
		h.pin(job, failingValues...)
		if r := h.hive("", printing...); r.Code != 0 || r.Stdout != "first\n3\n" || !strings.Contains(r.Stderr, "the best is withdrawn") {
			t.Errorf("a fallback did not print its rows once: %+v", r)
		}

		appending := []string{"-e", "insert into mart.log select id from star.tiny; select * from mart.missing"}
		h.pin(h.introduce("", appending...), "tez.runtime.io.sort.mb=33")
		if r := h.hive("", appending...); r.Code == 0 || !strings.Contains(r.Stderr, "tuned with") {
			t.Errorf("the script should be tuned, and fail by its own fault: %+v", r)
		}
		if rows := h.query("select id from mart.log"); rows != "1\n2\n3\n" {
			t.Errorf("a failing INSERT INTO script left %q", rows)
		}

		// The classic CLI of Hive 4 stops at an error on stdin. Beeline goes on, and exits 0.
		heredoc := needsSorting + ";\nselect concat('la', 'st');\n"
		h.pin(h.introduce(heredoc), failingValues...)
		if r := h.hive(heredoc); r.Code != 0 || strings.Count(r.Stdout, "last") != 1 || !strings.Contains(r.Stdout, "\t1\n") || !strings.Contains(r.Stderr, "running the original") {
			t.Errorf("a heredoc was not replayed: %+v", r)
		}
		if h.server {
			testRefusedKey(t, h)
		}
	})
}

func testRefusedKey(t *testing.T, h realHive) {
	// With -f, this Beeline exits 0 when it cannot connect.
	h.write("refused.sql", "select 1;\nselect 2;\n")
	call := []string{"-f", "refused.sql"}
	job := h.introduce("", call...)
	if output, err := h.command("hive-advise", "pin", job, "tez.grouping.min-size=1000000").CombinedOutput(); err == nil || !strings.Contains(string(output), "the server refuses") {
		t.Errorf("a refused key was pinned: %s", output)
	}
	h.editStore("DELETE FROM refused_keys").Close() // as if the whitelist were narrowed after the pin
	h.pin(job, "tez.grouping.min-size=1000000", "tez.runtime.io.sort.mb=33")
	if r := h.hive("", call...); r.Code != 0 || !strings.HasSuffix(r.Stdout, "\n2\n") || !strings.Contains(r.Stderr, "the server refuses tez.grouping.min-size") {
		t.Errorf("a refused key did not lead to a fallback: %+v", r)
	}
	if r := h.hive("", call...); r.Stdout != "1\n2\n" || !strings.Contains(r.Stderr, "tuned with tez.runtime.io.sort.mb=33") || strings.Contains(r.Stderr, "Cannot modify") {
		t.Errorf("the next call was not tuned without the key: %+v", r)
	}
}
