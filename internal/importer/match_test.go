package importer

import (
	"strings"
	"testing"

	"hive-advise/internal/history"
	"hive-advise/internal/job"
	"hive-advise/internal/local"
	"hive-advise/internal/params"
	"hive-advise/internal/tune"
)

func TestIdentityIsTheShims(t *testing.T) {
	tables := func(r *history.Run) { r.Database, r.TablesRead = "", []string{"other.dim", "shop.sales"} }
	for name, c := range map[string]struct {
		prepare func(*gateway)
		options Options
		history []history.Run
		call    []string
	}{
		"a session is one call":  {history: logged(0, script), call: []string{"hive", "--database", "shop", "-e", strings.ReplaceAll(script, "03-04", "03-09")}},
		"a stable session id":    {history: logged(0, script, named("sql12")), call: []string{"hive", "--hiveconf", "hive.session.id=sql12", "-e", "use shop;" + script}},
		"a logged USE":           {history: logged(0, "use shop;"+script, noDatabase), call: []string{"hive", "--database", "shop", "-e", script}},
		"database by its tables": {history: logged(0, script, tables), call: []string{"hive", "--database", "shop", "-e", script}},
		"database by the flag":   {options: Options{Database: "Shop"}, history: logged(0, script, noDatabase), call: []string{"hive", "--database", "shop", "-e", script}},
		"a server": {
			options: Options{Server: "jdbc:hive2://gw:10000/shop"}, history: logged(0, script, noDatabase),
			call: []string{"beeline", "-u", "jdbc:hive2://GW:10000/shop", "-e", script},
		},
		"the site's engine": {
			prepare: func(g *gateway) { g.site(params.Engine, "tez") },
			history: logged(0, script), call: []string{"hive", "--database", "shop", "-e", script},
		},
		"an engine against the site's": {
			prepare: func(g *gateway) { g.site(params.Engine, "mr") },
			history: logged(0, script), call: []string{"hive", "--database", "shop", "-e", "set hive.execution.engine=tez;" + script},
		},
		"an engine against Hive's default": {
			prepare: func(g *gateway) { g.write("lib/hive-exec-2.3.9.jar", "") },
			history: logged(0, script), call: []string{"hive", "--database", "shop", "-e", "set hive.execution.engine=tez;" + script},
		},
	} {
		t.Run(name, func(t *testing.T) {
			g := newGateway(t)
			if c.prepare != nil {
				c.prepare(g)
			}
			g.load(c.options, c.history)
			in := g.call(c.call[0], c.call[1:]...)
			runs := g.runs(in)
			if len(runs) != 1 || runs[0].Study != in.Study() || runs[0].Kind != job.Imported || runs[0].Purpose != tune.Imported {
				t.Fatalf("the shim's job has the runs %+v", runs)
			}
			j, err := g.Store.Job(in.Job.ID)
			g.must(err)
			stored, err := local.Stored(g.Tuning, g.Store, j, nil)
			g.must(err)
			same(t, local.Identify(g.Config, g.Tuning, stored.Install, stored.Call).Job.ID, in.Job.ID)
		})
	}
}

func TestWhatHistoryLeavesOpenJoinsTheShimsJob(t *testing.T) {
	cli := []string{"hive", "--database", "shop", "-e", script}
	for name, c := range map[string]struct {
		call    []string
		history []history.Run
		joins   bool
	}{
		"engine":             {append(cli[:5:5], "--hiveconf", "hive.execution.engine=tez"), logged(night, script), true},
		"server":             {[]string{"beeline", "-u", "jdbc:hive2://gw/shop", "-e", script}, logged(night, script), true},
		"database":           {cli, logged(night, script, noDatabase), true},
		"SHOW and USE":       {[]string{"hive", "-e", "use shop; show tables; !date;" + script + "; use mart; select 1 from a.b"}, logged(night, script+"; select 1 from a.b"), true},
		"DDL":                {cli, logged(night, create+";"+report, tezOnly), true},
		"the rest, failed":   {cli, logged(night, drop+";"+create, fails), true},
		"the rest, cut off":  {cli, logged(night, create, tezOnly), false},
		"a shorter script":   {cli, logged(night, drop+";"+create), false},
		"another database":   {[]string{"hive", "--database", "test", "-e", script}, logged(night, script), false},
		"another engine":     {append(cli[:5:5], "--hiveconf", "hive.execution.engine=mr"), logged(night, script), false},
		"another session id": {append(cli[:5:5], "--hiveconf", "hive.session.id=sql12"), logged(night, script, named("sql13")), false},
	} {
		t.Run(name, func(t *testing.T) {
			g := newGateway(t)
			in := g.shim(0, c.call[0], c.call[1:]...)
			same(t, g.load(Options{}, c.history).Runs, 1)
			same(t, len(g.runs(in)) == 2, c.joins)
		})
	}
}

func TestOneSessionIDSpansManyCalls(t *testing.T) {
	g, sql12 := newGateway(t), named("sql12")
	mr := func(r *history.Run) { r.Engine = "mr" }
	tidy := script + ";" + drop
	summary := g.load(Options{}, logged(0, tidy, sql12), logged(45, tidy, sql12), logged(night, tidy, sql12, mr), logged(night+45, tidy, sql12, mr))
	same(t, [2]int{summary.Runs, summary.Jobs}, [2]int{4, 2})
	for _, run := range g.runs(g.call("hive", "--hiveconf", "hive.session.id=sql12", "--database", "shop", "-e", tidy)) {
		same(t, run.Seconds, 40)
	}
}

func TestOneQueryOnTwoEnginesIsTwoJobs(t *testing.T) {
	g := newGateway(t)
	g.load(Options{}, append(logged(0, script), logged(1, script, func(r *history.Run) { r.Engine = params.MapReduce })...))
	jobs, err := g.Store.Jobs()
	if err != nil || len(jobs) != 2 || jobs[0].Engine == jobs[1].Engine {
		t.Errorf("%+v, %v", jobs, err)
	}
}

func TestARunWithJobsMissingIsLeftOut(t *testing.T) {
	jobs := func(count int) func(*history.Run) {
		return func(r *history.Run) {
			r.JobsOnly, r.Engine, r.Seconds, r.ApplicationIDs = true, params.MapReduce, float64(10*count), strings.Fields("a b c")[:count]
		}
	}
	const sql = "select k from t group by k order by k"
	summary := newGateway(t).load(Options{}, logged(0, sql, jobs(3)), logged(night, sql, jobs(1)), logged(2*night, sql, jobs(3)))
	same(t, [2]int{summary.Runs, summary.LeftOut[withJobsMissing]}, [2]int{2, 1})
}
