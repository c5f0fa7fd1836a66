package lint

import (
	"fmt"
	"strings"
	"testing"
)

type shellCase struct {
	name, script string
	lines        []int // those with the misspelt key
}

func shellCases() []shellCase {
	return []shellCase{
		{"inline", "\nhive -S -e \"use d;\n" + typo + "\"", []int{3}},
		{"attached", "hive -e'" + typo + "'", []int{1}},
		{"continued", "hive \\\n  --hiveconf day=1 \\\n  --hiveconf hive.merge.mapfile=true -f gone.sql", []int{3}},
		{"variable", "sql=\"\n" + typo + "\n\"\nhive -e \"$sql\"", []int{2}},
		{"joined", "a='use d;'\nb='" + typo + "'\nhive -e \"$a $b\"", []int{2}},
		{"appended", "sql='use d;'\nsql+='" + typo + "'\nhive -e \"${sql}\"", []int{2}},
		{"exported", "export sql='" + typo + "'\nout=$(hive -e \"$sql\")", []int{1}},
		{"branches", "if x; then\nsql='" + typo + "'\nelse\nsql='" + typo + "'\nfi\nhive -e \"$sql\"", []int{2, 4}},
		{"heredoc", "hive <<EOF\nuse $db;\n" + typo + "\nEOF", []int{3}},
		{"quoted heredoc", "beeline -u x <<-'EOF'\n\t" + typo + "\n\tEOF", []int{2}},
		{"backslashes kept", "hive <<'EOF'\nselect '\\\\';\n" + typo + "\nEOF", []int{3}},
		{"backslashes dropped", "hive -e \"select \\\"a;\\\", \\`b\\`;\n" + typo + "\"", []int{2}},
		{"here-string", "hive <<< '" + typo + "'", []int{1}},
		{"cat", "sql=$(cat <<EOF\n" + typo + "\nEOF\n)\nhive -e \"$sql\"", []int{2}},
		{"read", "read -r -d '' sql <<EOF\n" + typo + "\nEOF\nhive -e \"$sql\"", []int{2}},
		{"pipe", "echo '" + typo + "' | hive | tee log", []int{1}},
		{"written file", "echo 'use d;' > $tmp\necho '" + typo + "' >> $tmp\nhive -f $tmp", []int{2}},
		{"function", "run() { hive -e \"$1\"; }\nrun '" + typo + "'", []int{2}},
		{"function never called", "run() {\nhive -e '" + typo + "'\n}", []int{2}},
		{"command in a variable", "h='nohup hive --hiveconf hive.merge.mapfile=true'\n$h $more -e 'select 1'", []int{1}},
		{"command from elsewhere", "$HIVE_CMD -e '" + typo + "'", []int{1}},
		{"hive as Beeline", "hive -u jdbc:hive2://h -e '" + typo + "'", []int{1}},
		{"another program", "mysql -e '" + typo + "'; echo hive -e '" + typo + "'", nil},
		{"own variables", "hive --hiveconf day=1 --hiveconf hive.day=1 -e 'select ${hiveconf:hive.day}'", nil},
	}
}

func TestSQLIsFoundInShellScripts(t *testing.T) {
	for _, c := range shellCases() {
		t.Run(c.name, func(t *testing.T) {
			var want []string
			for _, line := range c.lines {
				want = append(want, fmt.Sprintf("a.sh:%d unknown-key", line))
			}
			wantPlaces(t, lintFolder(t, Options{}, "a.sh", c.script), want...)
		})
	}
}

func TestFilesAreCheckedOnceWithTheirCallersSettings(t *testing.T) {
	found := lintFolder(t, Options{},
		"a.sh", "hive --hiveconf hive.tez.container.size=1024 -f $dir/sql/a.sql\nhive -f sql/a.sql\nhive -i sql/init.txt < sql/b.txt",
		"sql/a.sql", typo+"\nset hive.tez.java.opts=-Xmx2g;", "sql/init.txt", skewed, "sql/b.txt", "select count(distinct a), count(distinct b) from t;")
	wantPlaces(t, found, "sql/a.sql:1 unknown-key", "sql/a.sql:2 heap-too-large", "sql/b.txt:1 skew-with-distincts")
}

func TestRunawayScriptsAreCutShort(t *testing.T) {
	for _, script := range []string{
		"a=hive\n" + strings.Repeat("a=$a$a\n", 100),
		"f() { " + strings.Repeat("f; ", 50) + "}; f # hive",
	} {
		wantPlaces(t, lintFolder(t, Options{}, "a.sh", script), "a.sh:1 unreadable")
	}
}
