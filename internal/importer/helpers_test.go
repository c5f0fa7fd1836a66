package importer

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"hive-advise/internal/config"
	"hive-advise/internal/history"
	"hive-advise/internal/hive"
	"hive-advise/internal/job"
	"hive-advise/internal/local"
	"hive-advise/internal/params"
	"hive-advise/internal/tune"
	"hive-advise/store"
)

const (
	night = 86400

	drop   = "drop table if exists totals"
	create = "create table totals as select city from sales where dt = '2031-03-04'"
	report = "insert overwrite table report select count(*) from totals"
	script = drop + ";" + create + ";" + report

	testTuning = `
hive.tez.container.size: {choices: [1024, 2048, 4096], default_value: 1024, type: int}
tez.runtime.shuffle.fetch.buffer.percent: {choices: [0.7, 0.9], default_value: 0.9, type: float}
hive.exec.reducers.max: {choices: [10, 1009], default_value: 1009, type: int}
`
)

// gateway is a host with an empty store and a hive that is never started.
type gateway struct {
	*testing.T
	*local.Home
	dir string
}

func newGateway(t *testing.T) *gateway {
	g := &gateway{T: t, dir: t.TempDir()}
	for _, variable := range []string{"HIVE_HOME", "HIVE_CONF_DIR", "HIVE_OPTS", "PATH"} {
		t.Setenv(variable, "")
	}
	t.Setenv("HOME", g.dir)
	t.Setenv("HIVE_ADVISE_HOME", filepath.Join(g.dir, "home"))
	t.Setenv("HIVE_ADVISE_REAL_HIVE", filepath.Join(g.dir, "bin/hive"))
	g.write("bin/hive", "#!/bin/sh\n")
	g.write("conf/hive-site.xml", "")
	cfg := config.Defaults([]byte(testTuning))
	tuning, _, err := cfg.LoadTuning()
	g.must(err)
	st, err := store.Open(cfg.Paths.State, store.Options{Wait: time.Second})
	g.must(err)
	t.Cleanup(func() { st.Close() })
	g.Home = &local.Home{Config: cfg, Tuning: tuning, Store: st}
	return g
}

func (g *gateway) must(err error) {
	g.Helper()
	if err != nil {
		g.Fatal(err)
	}
}

func (g *gateway) write(name, text string) {
	path := filepath.Join(g.dir, name)
	g.must(os.MkdirAll(filepath.Dir(path), 0o700))
	g.must(os.WriteFile(path, []byte(text), 0o700))
}

func (g *gateway) site(key, value string) {
	g.write("conf/hive-site.xml", "<configuration><property><name>"+key+"</name><value>"+value+"</value></property></configuration>")
}

// call is what the shim makes of a command line.
func (g *gateway) call(program string, args ...string) *local.Call {
	in, err := local.Read(g.Config, local.Source{Install: hive.FindOrGuess(program, args), Args: args})
	g.must(err)
	return in
}

// shim records a run of 100 seconds as the shim would.
func (g *gateway) shim(second int, program string, args ...string) *local.Call {
	in := g.call(program, args...)
	record := in.Record(at(second + 100))
	record.Runs = []*job.Run{{Kind: job.Original, Status: tune.OK, Started: at(second).Unix(), Seconds: 100}}
	g.must(g.Store.Save(record))
	return in
}

func (g *gateway) load(options Options, calls ...[]history.Run) *Summary {
	im, err := newImporter(g.Home, options)
	g.must(err)
	gathered := newGatherer()
	for _, statements := range calls {
		for _, statement := range statements {
			g.must(gathered.add(statement))
		}
	}
	g.must(im.store(g.Context(), gathered.sessions))
	return im.summary
}

func (g *gateway) runs(in *local.Call) []job.Run {
	runs, err := g.Store.Runs(in.Job.ID, -1)
	g.must(err)
	return runs
}

func same[T any](t testing.TB, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func at(second int) time.Time { return time.Unix(1_900_000_000+int64(second), 0) }

// logged is what Hive's own log shows of a script that starts at that second, on Tez, with ten
// seconds for each statement.
func logged(second int, script string, changes ...func(*history.Run)) (statements []history.Run) {
	for i, sql := range strings.Split(script, ";") {
		r := history.Run{
			Key: fmt.Sprint("query", second, "_", i), SQL: sql, SessionID: fmt.Sprintf("%08d-1111-2222-3333-444444444444", second),
			Database: "shop", Engine: "tez", Start: at(second + 10*i), Seconds: 10, Status: history.StatusOK,
			NoJobs: !strings.Contains(sql, "select"),
		}
		if !r.NoJobs {
			r.ApplicationIDs = []string{fmt.Sprint("application_1_", second)}
		}
		for _, change := range changes {
			change(&r)
		}
		statements = append(statements, r)
	}
	return statements
}

func named(id string) func(*history.Run) { return func(r *history.Run) { r.SessionID = id } }

func with(settings params.Values) func(*history.Run) {
	return func(r *history.Run) { r.Settings = settings }
}

func tezOnly(r *history.Run)    { r.JobsOnly, r.SessionID, r.Database = true, "", "" }
func noDatabase(r *history.Run) { r.Database = "" }

func fails(r *history.Run) {
	if !r.NoJobs {
		r.Status, r.Diagnostics = history.StatusFailed, "jdbc:mysql://db/x?password=hunter2 refused\njava.lang.OutOfMemoryError"
	}
}
