//go:build lab

package report

import (
	"bytes"
	"context"
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"hive-advise/internal/storetest"
	"hive-advise/store"
)

// browse returns the page's body as headless Chromium leaves it, without its scripts. actions is
// JavaScript that stands in for the user.
func browse(t *testing.T, st *store.Store, fragment, actions string) string {
	t.Helper()
	chromium, err := exec.LookPath("chromium")
	if err != nil {
		t.Fatal("this test needs chromium on PATH")
	}
	var written bytes.Buffer
	if err := gather(t, st).WriteHTML(&written); err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	page := strings.Replace(written.String(), "script-src ", "script-src "+sourceHash(actions)+" ", 1)
	page = strings.Replace(page, "</body>", "<script>"+actions+"</script></body>", 1)
	if err := os.WriteFile(filepath.Join(dir, "report.html"), []byte(page), 0o600); err != nil {
		t.Fatal(err)
	}
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update",
		"--disable-sync", "--user-data-dir=" + filepath.Join(dir, "profile"), "--enable-logging=stderr", "--virtual-time-budget=1000",
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	var log strings.Builder
	browser := exec.CommandContext(ctx, chromium, append(args, "--dump-dom", "file://"+dir+"/report.html"+fragment)...)
	browser.Stderr = &log
	dom, err := browser.Output()
	// Script errors and breaches of the page's policy both go to the console.
	if err != nil || strings.Contains(log.String(), ":CONSOLE") {
		t.Fatalf("chromium: %v\n%s", err, &log)
	}
	_, body, _ := strings.Cut(string(dom), "<body>")
	body, _, _ = strings.Cut(body, `<script id="data"`)
	return body
}

func expect(t *testing.T, body string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(body) {
			t.Errorf("no match for %s", pattern)
		}
	}
}

// listed counts the rows of the table of jobs.
func listed(body string) int {
	_, jobs, _ := strings.Cut(body, `id="jobs"`)
	jobs, _, _ = strings.Cut(jobs, "</section>")
	return strings.Count(jobs, `href="#job=`)
}

func TestPageInChromium(t *testing.T) {
	st := storetest.Open(t, storetest.Size{Jobs: 200, Runs: 8000})
	t.Run("overview", func(t *testing.T) {
		body := browse(t, st, "", "")
		expect(t, body, `<main id="overview">`, `Memory saved, net \(estimated\)`, `>960 sampling runs<`, `>80<span class="margin">of 200<`, `class="curve"`, `>finance<`, `>nightly<`,
			`20 regressions and 20 fallbacks`, `Saves a month`, `Show more \(150 left\)`)
		if listed(body) != 50 {
			t.Errorf("%d jobs are listed", listed(body))
		}
	})
	t.Run("more", func(t *testing.T) {
		if n := listed(browse(t, st, "", `document.querySelector('#jobs .more').click()`)); n != 100 {
			t.Errorf("%d jobs are listed", n)
		}
	})
	t.Run("find, filter and sort", func(t *testing.T) {
		body := browse(t, st, "#find=REFUNDS", `byId('state').value = 'pinned'; byId('state').dispatchEvent(new Event('change'));
			document.querySelector('#jobs th button').click()`)
		expect(t, body, `aria-sort="descending"><button>Runs<`)
		if listed(body) != 3 {
			t.Errorf("%d jobs are listed", listed(body))
		}
	})
	t.Run("a job", func(t *testing.T) {
		body := browse(t, st, "#find=sessions_daily_142", `document.querySelector('#jobs a').click()`)
		expect(t, body, `<main id="overview" hidden`, `<h1>sessions_daily_142`, `The latest 40 runs`, `class="run control"`, `>best withdrawn<`,
			`class="timeline after".*?many-tasks`, `hive.exec.reducers.bytes.per.reducer.*?400 tasks.*?hive.tez.container.size.*?4096.*?2048`, `Withdrawn on .*OutOfMemoryError`, `<pre>INSERT OVERWRITE`)
	})
}

func TestEmptyPageInChromium(t *testing.T) {
	expect(t, browse(t, storetest.Open(t, storetest.Size{}), "#job=gone", ""), `<main id="overview">`, `Nothing has been spent or saved yet`, `No job is known yet`)
}

func TestUsersTextStaysTextInChromium(t *testing.T) {
	st := storetest.Open(t, storetest.Size{})
	addJob(t, st, markup, "select `"+markup+"`") // quoted, or part of it is a comment, which the page leaves out
	body, escaped := browse(t, st, "#job=abc", ""), regexp.QuoteMeta(html.EscapeString(markup))
	expect(t, body, `<h1>`+escaped, "<pre>select `"+escaped, `ended after 1.0 s \(`+escaped)
	if strings.Count(body, "<td class=\"name\">"+html.EscapeString(markup)) != 2 {
		t.Error("the user and the queue are not shown as text")
	}
	if strings.Contains(body, "</h6>") {
		t.Error("a name became markup")
	}
}
