package lint

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"hive-advise/internal/call"
	"hive-advise/internal/params"
)

const typo = "set hive.merge.mapfile=true;"

func TestFoldersYieldOnlyHiveFiles(t *testing.T) {
	site := "<configuration>\n<property>\n<name>hive.merge.mapfile</name>\n<value>true</value>\n</property></configuration>"
	found := lintFolder(t, Options{},
		".git/a.sql", typo, "notes.txt", typo, "pom.xml", site, ".hiverc", typo, "a/b/JOB.HQL", "\n"+typo,
		"conf/hive-site.xml", site, "misnamed.sql", "hive <<EOF\n"+typo+"\nEOF", "nightly", "#!/usr/bin/env bash\nhive -e '"+typo+"'")
	wantPlaces(t, found, ".hiverc:1 unknown-key", "a/b/JOB.HQL:2 unknown-key", "conf/hive-site.xml:3 unknown-key", "misnamed.sql:2 unknown-key", "nightly:2 unknown-key")
}

func TestBadInputIsNamed(t *testing.T) {
	for want, run := range map[string]struct {
		path    string
		options Options
	}{
		"cannot read nowhere": {"nowhere", Options{}},
		`no rule "typos"`:     {".", Options{Disable: []string{"typos"}}},
		`not "9"`:             {".", Options{HiveVersion: "9"}},
		`no engine "flink"`:   {".", Options{Engine: "flink"}},
	} {
		if _, err := Files([]string{run.path}, run.options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestOneUnreadableFileDoesNotStopTheRest(t *testing.T) {
	dir := t.TempDir()
	writeFile(t, dir+"/b.sql", typo)
	writeFile(t, dir+"/hive-site.xml", "<configuration>\n<property><value>a&b</value>")
	if err := os.Symlink("gone", dir+"/a.sql"); err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
	report, err := Files([]string{"."}, Options{})
	if err != nil {
		t.Fatal(err)
	}
	wantPlaces(t, report.Findings, "a.sql:1 unreadable", "b.sql:1 unknown-key", "hive-site.xml:2 unreadable")
}

func TestOptionsChooseRulesAndEngine(t *testing.T) {
	const script = "set tez.queue.name=etl;\ninsert overwrite table t select * from s;"
	wantPlaces(t, lintFolder(t, Options{}, "a.sql", script))
	wantPlaces(t, lintFolder(t, Options{Engine: "mr", Enable: []string{"select-star"}}, "a.sql", script), "a.sql:1 wrong-queue-key", "a.sql:2 select-star")
	wantPlaces(t, lintFolder(t, Options{Engine: "mr", Disable: []string{"wrong-queue-key"}}, "a.sql", script))
	wantPlaces(t, lintFolder(t, Options{Engine: "mr"}, ".hiverc", script))
}

func TestCommentsSilenceRules(t *testing.T) {
	found := lintFolder(t, Options{},
		"a.sql", typo+" -- hive-advise:ignore unknown-key\n"+typo+"\n-- hive-advise:ignore cbo-off\n"+typo+
			"\n-- hive-advise:ignore mapjoin-hint, global-order-by (ten rows)\nselect a from t\norder by a;",
		"b.sql", typo+"\n-- hive-advise:ignore-file",
		"c.sh", "# hive-advise:ignore\n/bin/hive -e '"+typo+"'\nhive --hiveconf day=1 -f b.sql",
		"hive-site.xml", "<configuration><!-- hive-advise:ignore-file cbo-off -->\n<property><name>hive.cbo.enable</name><value>false</value></property></configuration>")
	wantPlaces(t, found, "a.sql:2 unknown-key", "a.sql:4 unknown-key")
}

func TestSwallowedSetsAreStillChecked(t *testing.T) {
	found := lintFolder(t, Options{}, "a.sql", "set hive.map.aggr=true\nset hive.merge.mapfile=true; fewer files\nset hive.groupby.skewindate=true;")
	wantPlaces(t, found, "a.sql:1 missing-semicolon", "a.sql:2 missing-semicolon", "a.sql:2 unknown-key", "a.sql:3 unknown-key")
}

func TestEncodingAndCaseChangeNoFinding(t *testing.T) {
	const sql = "set hive.merge.mapfile=true; -- café\nselect 'é' from t\nwhere a=‘x’\norder by a;\n"
	for name, original := range map[string]string{"a.sql": sql, "a.sh": "hive <<EOF\n" + sql + "EOF\n"} {
		windows, _ := charmap.Windows1252.NewEncoder().String(original)
		utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(original)
		upper := strings.NewReplacer("set", "SET", "select", "Select", "order by", "ORDER BY").Replace(original)
		first := strings.Count(original, "<<") + 1
		for _, variant := range []string{original, "\ufeff" + original, strings.ReplaceAll(original, "\n", "\r\n"), windows, utf16, upper} {
			wantPlaces(t, lintFolder(t, Options{}, name, variant), fmt.Sprintf("%s:%d unknown-key", name, first),
				fmt.Sprintf("%s:%d punctuation", name, first+2), fmt.Sprintf("%s:%d global-order-by", name, first+3))
		}
	}
}

func TestNoFindingShowsASecret(t *testing.T) {
	found := lintFolder(t, Options{},
		"a.sql", "set hive.exec.reducers.max=5 set fs.s3a.secret.key=hunter2;\nset hive.exec.parallel=true\nset db.password=hunter2;\n"+
			"set hive.metastore.pasword=hunter2;\ninsert overwrite directory 's3a://me:hunter2@b/d' select a from t;",
		"a.sh", "db_password=hunter2\n/bin/beeline -u 'jdbc:hive2://h/;password=hunter2' -p hunter2 -e \"set hive.exec.parallel=$db_password\"",
		"hive-site.xml", "<configuration><property><value>x&hunter2;</value></property></configuration>")
	if len(found) < 6 || strings.Contains(fmt.Sprint(found), "hunter2") {
		t.Errorf("found %v", found)
	}
}

func TestLintCall(t *testing.T) {
	arguments, err := call.Parse(call.CLI, []string{
		"--hiveconf", "hive.exec.paralel=true", "--hiveconf", "day=1", "--hivevar", "password=hunter2", "-e",
		"set hive.tez.java.opts=-Xmx6g;\nset hive.exec.reducers.max=${password};\n" + typo + " -- hive-advise:ignore\ninsert into t select ${hiveconf:day} from s",
	}, "")
	if err != nil {
		t.Fatal(err)
	}
	c, err := call.Load(arguments, call.Surroundings{})
	if err != nil {
		t.Fatal(err)
	}
	site := params.Values{params.Container: "4096", params.GroupingMin: "2", params.GroupingMax: "1"}
	found := Call(c, &params.Scope{Site: func(key string) (string, bool) { return site[key], site[key] != "" }})
	wantPlaces(t, found, "-e:1 heap-too-large", "command line:0 unknown-key")
}

func FuzzLint(f *testing.F) {
	for _, c := range ruleCases() {
		for _, script := range slices.Concat(c.fires, c.quiet) {
			f.Add(script)
		}
	}
	for _, c := range shellCases() {
		f.Add(c.script)
	}
	f.Fuzz(func(t *testing.T, script string) {
		l := linter{scope: &params.Scope{}}
		s := newSession(l.scope)
		s.script(script, "a", nil, 0)
		for _, found := range slices.Concat(s.finish(), l.site("a", script), l.shell("a", script)) {
			if found.Line < 1 {
				t.Errorf("no line in %v", found)
			}
		}
	})
}

// BenchmarkLint10000Files lints files of about 2 KB, half SQL and half shell, each with a typo of its own.
func BenchmarkLint10000Files(b *testing.B) {
	dir := b.TempDir()
	columns := strings.Repeat("  sum(case when o.status = 'paid' then o.amount else 0 end) as paid,\n", 22)
	for i := range 10000 {
		name, content := fmt.Sprintf("%d/job%d.sql", i/100, i), fmt.Sprintf(`set hive.execution.engine=tez;
set hive.tez.container.size=4096;
set hive.exec.dynamic.partition.mode=nonstrict;
set hive.merge.tezfile%d=true;
insert overwrite table ${db}.sales_%[1]d partition (day)
select %s o.day
from orders o left join (select id, region from shops where open) s on o.shop = s.id
where o.day = '${day}' group by o.day;
`, i, columns)
		if i%2 == 1 {
			name, content = name+".sh", "#!/bin/bash\ndb=dw\nday=$(date +%F)\nsql=\""+content+"\"\nhive -e \"$sql\"\n"
		}
		writeFile(b, filepath.Join(dir, name), content)
	}
	tuning, err := params.ParseTuning(builtInTuning(b))
	if err != nil {
		b.Fatal(err)
	}
	before := cpuSeconds(b)
	for b.Loop() {
		if report, err := Files([]string{dir}, Options{Tuning: tuning}); err != nil || len(ofRule(report.Findings, unknownKey)) != 10000 {
			b.Fatal("not every typo was found:", err)
		}
	}
	b.ReportMetric((cpuSeconds(b)-before)/float64(b.N), "cpu-s/op")
}

// cpuSeconds gives a figure that other work on the machine disturbs less than it does the clock.
func cpuSeconds(b *testing.B) float64 {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()).Seconds()
}
