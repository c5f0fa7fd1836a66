package importer

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"hive-advise/internal/history"
	"hive-advise/internal/job"
	"hive-advise/internal/params"
	"hive-advise/internal/tune"
	"hive-advise/store"
)

func TestCountersGoToTheirStep(t *testing.T) {
	g := newGateway(t)
	g.load(Options{}, logged(0, script, func(r *history.Run) {
		if !r.NoJobs {
			r.Counters = history.Counters{Maps: 2, Reduces: 3, InputBytes: 5e9, SpilledRecords: 1e6, ShuffleBytes: 1e9}
		}
	}))
	run := g.runs(g.call("hive", "--database", "shop", "-e", script))[0]
	same(t, run.Signs, job.Signs{Maps: 2, Reducers: 3})
	same(t, len(run.Steps), 2)
	same(t, run.Steps[1].Counters.SpilledBytes, 1e9)
}

func TestYARNIsAskedOnlyAboutACallsOwnApplications(t *testing.T) {
	g := newGateway(t)
	g.Config.ResourceManagers = []string{"127.0.0.1:1"}
	g.load(Options{}, logged(0, script))
	g.load(Options{Server: "gw/shop"}, logged(night, script))
	waiting, err := g.Store.Unmeasured(10)
	g.must(err)
	if len(waiting) != 1 || waiting[0].Applications != "application_1_0" {
		t.Errorf("waiting for YARN: %+v", waiting)
	}
}

func TestTheLatestRunIsTheOriginal(t *testing.T) {
	g := newGateway(t)
	g.site(params.ReducersMax, "10")
	g.load(Options{},
		logged(0, script, with(params.Values{params.Container: "-1", params.ReducersMax: "10"})),
		logged(night, script, with(params.Values{
			params.Container: "4096", params.ReducersMax: "10",
			"tez.runtime.shuffle.fetch.buffer.percent": "0.70", "mapreduce.reduce.shuffle.input.buffer.percent": "0.70",
		})))
	in := g.call("hive", "--hiveconf", params.Container+"=4096", "--database", "shop", "-e", script)
	j, err := g.Store.Job(in.Job.ID)
	g.must(err)
	same(t, j.Own, in.Job.Own)
	runs := g.runs(in)
	same(t, []string{runs[0].Params.String(), runs[1].Params.String()}, []string{params.Container + "=1024", ""})
}

func TestAServersValuesAreNotTheCallers(t *testing.T) {
	g := newGateway(t)
	g.load(Options{Server: "gw/shop"}, logged(0, script, with(params.Values{params.Container: "4096"})))
	in := g.call("beeline", "-u", "jdbc:hive2://gw/shop", "-e", script)
	same(t, [2]string{g.runs(in)[0].Study, g.runs(in)[0].Params.String()}, [2]string{in.Study(), ""})
}

func TestTheShimsWordStands(t *testing.T) {
	g := newGateway(t)
	in := g.shim(0, "hive", "--hiveconf", params.Container+"=2048", "--database", "shop", "-e", script)
	before, err := g.Store.Call(in.Job.ID)
	g.must(err)
	later := logged(night, script, with(params.Values{params.Container: "4096", params.ReducersMax: "1009"}))
	summary := g.load(Options{}, logged(8, script), later)
	same(t, [2]int{summary.Runs, summary.Known}, [2]int{1, 1})
	same(t, g.runs(in)[1].Params, params.Values{params.Container: "4096"})

	after, err := g.Store.Call(in.Job.ID)
	g.must(err)
	same(t, after, before)
	j, err := g.Store.Job(in.Job.ID)
	g.must(err)
	same(t, j.Own, in.Job.Own)

	// Another source that shows the same call adds nothing either.
	same(t, g.load(Options{}, later, logged(night, script, tezOnly)[1:]).Runs, 0)
}

func TestFailuresAndSecrets(t *testing.T) {
	g := newGateway(t)
	sql := "select 1 from users where password = 'hunter2'"
	g.load(Options{Server: "jdbc:hive2://gw/shop;password=hunter2"}, logged(0, sql, fails))
	run := g.runs(g.call("beeline", "-u", "jdbc:hive2://gw/shop", "-e", sql))[0]
	if run.Status != tune.Failed || !run.Signs.OutOfMemory || strings.Contains(run.Note, "refused") {
		t.Errorf("run = %+v", run)
	}
	files, _ := filepath.Glob(filepath.Join(g.Store.Dir, store.FileName+"*"))
	for _, file := range files {
		text, err := os.ReadFile(file)
		g.must(err)
		same(t, strings.Contains(string(text), "hunter2"), false)
	}
}

func TestCallsThatAreLeftOut(t *testing.T) {
	summary := newGateway(t).load(Options{Period: Period{at(5), at(3 * night)}},
		logged(0, script), logged(night, drop), logged(2*night, script, named("hive-advise-abc-1")), logged(3*night, script))
	same(t, summary.LeftOut, map[string]int{outsidePeriod: 2, withoutWork: 1, madeBySampling: 1})
	same(t, summary.Runs, 0)
}

func TestManyRunsCrossBatches(t *testing.T) {
	var calls [][]history.Run
	for day := range 2*batchSize + 1 {
		calls = append(calls, logged(day*night, script))
	}
	g := newGateway(t)
	same(t, g.load(Options{}, calls[:batchSize-1]...).Runs, batchSize-1)
	summary := g.load(Options{}, calls...)
	same(t, [2]int{summary.Runs, summary.Known}, [2]int{batchSize + 2, batchSize - 1})
}
