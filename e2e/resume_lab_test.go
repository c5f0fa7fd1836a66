//go:build lab

package e2e

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"hive-advise/internal/job"
	"hive-advise/internal/labtest"
	"hive-advise/internal/local"
	"hive-advise/internal/params"
	"hive-advise/store"
)

// Each seed makes a script and a way to call it. It runs in one database without the shim, and in
// another with values under which one of its steps fails. Nothing may tell the two apart.

const nightSetUp = `CREATE DATABASE %[1]s; USE %[1]s; CREATE TABLE log (n INT, id BIGINT); CREATE TABLE days (id BIGINT) PARTITIONED BY (n INT);
CREATE TABLE stock (id BIGINT, amount BIGINT); LOAD DATA LOCAL INPATH '%[2]s' INTO TABLE stock;`

const nightTables = `SELECT '%[1]s'; SELECT 'log', * FROM %[1]s.log; SELECT 'days', * FROM %[1]s.days; SELECT 'stock', * FROM %[1]s.stock; SHOW TABLES IN %[1]s;`

// night is a generated call.
type night struct {
	seed       int
	engine     string
	statements []string
	victim     int // the statement that is to fail
	form       string
	flags      []string
	lineEnd    string
	perStep    bool // only the victim gets the values
	setsKey    bool // the script SETs a key that the best changes
}

// work returns the statements of one action on the tables, and which of them reads rows. Only a
// query that sorts fails under the values.
func work(random *rand.Rand, n int, sorts bool) (statements []string, reads int) {
	rows, order := "SELECT id, amount FROM stock", ""
	if sorts {
		rows, order = "SELECT id, sum(amount) AS amount FROM stock GROUP BY id", " ORDER BY id"
	}
	switch random.IntN(7) {
	case 0, 1:
		return []string{fmt.Sprintf("INSERT INTO log\n  SELECT ${hivevar:night} + %d, amount FROM (%s) r", n, rows)}, 0
	case 2:
		return []string{fmt.Sprintf("INSERT OVERWRITE TABLE stock SELECT id, twice(amount) + %d FROM (%s) r", n, rows)}, 0
	case 3:
		return []string{fmt.Sprintf("INSERT INTO days PARTITION (n) SELECT amount, cast(id %% 2 AS INT) FROM (%s) r", rows)}, 0
	case 4:
		next := fmt.Sprintf("CREATE TABLE next AS SELECT id, amount + %d AS amount FROM (%s) r", n, rows)
		return []string{next, "DROP TABLE stock", "ALTER TABLE next RENAME TO stock"}, 0
	case 5:
		return []string{
			fmt.Sprintf("CREATE TEMPORARY TABLE batch%d AS %s", n, rows), fmt.Sprintf("INSERT INTO log SELECT %d, amount FROM batch%[1]d", n),
		}, 0
	}
	return []string{fmt.Sprintf("SET hivevar:night=%d00", n), fmt.Sprintf("SELECT 'night ${hivevar:night}; ok', * FROM (%s) r%s", rows, order)}, 1
}

func generateNight(seed int, beeline bool) night {
	random := rand.New(rand.NewPCG(uint64(seed), 10))
	n := night{
		seed: seed, engine: []string{params.Tez, params.MapReduce}[seed/2%2], perStep: random.IntN(3) == 0, setsKey: random.IntN(3) == 0,
		form: oneOf(random, "-f", "-f", "-e", "pipe", "file", "source"), lineEnd: oneOf(random, "\n", "\n", "\r\n"),
		statements: []string{"USE ${hivevar:db}", "SET hivevar:night=1000", "CREATE TEMPORARY MACRO twice(x BIGINT) 2 * x"},
	}
	if n.setsKey {
		n.statements = append(n.statements, "SET tez.runtime.io.sort.mb=20", "SET mapreduce.reduce.shuffle.input.buffer.percent=0.5")
	}
	actions := 1 + random.IntN(4)
	victim := max(random.IntN(actions), random.IntN(actions))
	for i := range actions {
		statements, reads := work(random, i+1, i == victim || (i > victim || n.perStep) && random.IntN(4) == 0)
		if i == victim {
			n.victim = len(n.statements) + reads
		}
		n.statements = append(n.statements, statements...)
	}
	n.statements = append(n.statements, oneOf(random, "SELECT 'end', ${hivevar:night}", "SELECT 'end'", "SET hivevar:night", "SELECT * FROM missing"))
	silent, carriesOn := "-S", "--hiveconf=hive.cli.errors.ignore=true"
	if beeline {
		silent, carriesOn = "--silent=true", "--force=true"
	}
	// Behind a silent Beeline, MapReduce leaves no evidence. A silent Hive 4 hides what it carries on after.
	switch choice := random.IntN(4); {
	case choice == 0 && (beeline && n.engine == params.Tez || !beeline && n.form != "pipe" && n.form != "file"):
		n.flags = []string{silent}
	case choice == 1 && n.form != "source":
		n.flags = []string{carriesOn}
	}
	return n
}

func (n night) database(side string) string { return fmt.Sprintf("%s%d", side, n.seed) }

// call writes the night's files, and returns its arguments and its stdin.
func (n night) call(h realHive, side string) (args []string, stdin string) {
	script := func(statements []string) string {
		return strings.ReplaceAll("-- it's nightly\n"+strings.Join(statements, ";\n\n")+";\n", "\n", n.lineEnd)
	}
	args = slices.Concat(n.flags, []string{
		"--hivevar", "db=" + n.database(side), "--hiveconf", "hive.execution.engine=" + n.engine, "--hiveconf", "hive.stats.column.autogather=false",
		"--hiveconf", "hive.optimize.sort.dynamic.partition.threshold=-1", "--hiveconf", "hive.exec.dynamic.partition.mode=nonstrict",
	})
	switch n.form {
	case "-e":
		return append(args, "-e", strings.Join(n.statements, "; ")), ""
	case "pipe", "file":
		return args, strings.ReplaceAll(script(n.statements), "\r", "")
	case "source":
		last, run := len(n.statements)-1, "source middle.sql;"
		if h.server {
			run = "!run middle.sql"
		}
		h.write("middle.sql", script(n.statements[2:last]))
		h.write("night.sql", script(n.statements[:2])+run+n.lineEnd+n.statements[last])
	default:
		h.write("night.sql", script(n.statements))
	}
	return append(args, "-f", "night.sql"), ""
}

func (n night) run(h realHive, program, side string) labtest.Result {
	args, stdin := n.call(h, side)
	var stdout, stderr bytes.Buffer
	command := h.command(program, h.args(args...)...)
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader(stdin), &stdout, &stderr
	if n.form == "file" {
		h.write("stdin", stdin)
		file, err := os.Open(h.path("stdin"))
		mustSucceed(h.t, err)
		defer file.Close()
		command.Stdin = file
	}
	_ = command.Run() // the status is in the result
	return labtest.Result{Stdout: stdout.String(), Stderr: stderr.String(), Code: command.ProcessState.ExitCode()}
}

// doom gives the night's job a best under which its victim fails.
func (n night) doom(h realHive) {
	args, stdin := n.call(h, "tuned")
	id, values := h.introduce(stdin, args...), failingValues
	if n.engine == params.MapReduce {
		values = []string{"mapreduce.reduce.shuffle.input.buffer.percent=2"} // no reducer starts with it
	}
	h.pin(id, values...)
	// The introduction took no time, and must not set the limit of a real run.
	h.editStore(`UPDATE jobs SET recent = ''`).Close()
	if !n.perStep {
		return
	}
	h.useStore(func(st *store.Store) {
		j, err := st.Job(id)
		mustSucceed(h.t, err)
		in, err := local.Stored(nil, st, j, nil)
		mustSucceed(h.t, err)
		best, err := st.Best(id)
		mustSucceed(h.t, err)
		step := in.Call.Steps[n.victim]
		best.Params, best.Steps = nil, []job.StepPatch{{Step: step.ID, Line: step.Line, Params: best.Params}}
		mustSucceed(h.t, st.Promote(best))
	})
}

// nightSeeds returns the seeds for one client: even ones for the classic CLI.
func nightSeeds(beeline bool) (seeds []int) {
	first, _ := strconv.Atoi(os.Getenv("HIVE_ADVISE_FIRST_SEED"))
	for seed := first; seed < stressSize(8, 200); seed++ {
		if seed%2 == 1 == beeline {
			seeds = append(seeds, seed)
		}
	}
	return seeds
}

func TestLabResumedRunEqualsCleanRun(t *testing.T) {
	forEachClient(t, func(t *testing.T, h realHive) {
		h.write("stock", "1\x0110\n2\x0120\n3\x0130\n")
		resumed := 0
		for seeds := range slices.Chunk(nightSeeds(h.server), 10) {
			resumed += compareNights(t, h, seeds)
		}
		t.Logf("%d calls went on from a later step than the first", resumed)
		if resumed == 0 {
			t.Error("no call was resumed")
		}
	})
}

// compareNights shares the starts of Hive that set the tables up and read them.
func compareNights(t *testing.T, h realHive, seeds []int) (resumed int) {
	var setUp string
	tables := map[string]string{}
	for _, seed := range seeds {
		for _, side := range []string{"clean", "tuned"} {
			database := night{seed: seed}.database(side)
			setUp += fmt.Sprintf(nightSetUp, database, h.path("stock"))
			tables[side] += fmt.Sprintf(nightTables, database)
		}
	}
	h.query(setUp)
	for _, seed := range seeds {
		n := generateNight(seed, h.server)
		n.doom(h)
		clean, tuned := n.run(h, h.program(), "clean"), n.run(h, "hive", "tuned")
		if !strings.Contains(tuned.Stderr, "the tuned run failed") || strings.Contains(tuned.Stderr, "/proc/") {
			t.Errorf("%+v: the step did not fail, or a private path shows:\n%s", n, tuned.Stderr)
		}
		if diff := cmp.Diff(clean.Stdout, tuned.Stdout); diff != "" || clean.Code != tuned.Code {
			t.Errorf("%+v: status %d, and %d when clean:\n%s\n%s", n, tuned.Code, clean.Code, diff, tuned.Stderr)
		}
		resumed += strings.Count(tuned.Stderr, "going on from")
		t.Logf("seed %d: %s, %s %q", seed, n.engine, n.form, n.flags)
	}
	if diff := cmp.Diff(rowsByDatabase(h.query(tables["clean"]), "clean"), rowsByDatabase(h.query(tables["tuned"]), "tuned")); diff != "" {
		t.Errorf("the tables differ, by seed:\n%s", diff)
	}
	return resumed
}

func rowsByDatabase(output, side string) map[string][]string {
	rows, seed := map[string][]string{}, ""
	for line := range strings.Lines(output) {
		if number, isName := strings.CutPrefix(line, side); isName {
			seed = strings.TrimSpace(number)
		} else {
			rows[seed] = append(rows[seed], line)
		}
	}
	for _, lines := range rows {
		slices.Sort(lines)
	}
	return rows
}
