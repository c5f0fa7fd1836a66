package report

import (
	"bufio"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"hive-advise/internal/config"
)

var (
	//go:embed page/page.html
	pageHTML string
	//go:embed page/page.css
	pageCSS string
	//go:embed page/format.js
	formatJS string
	//go:embed page/plot.js
	plotJS string
	//go:embed page/job.js
	jobJS string
	//go:embed page/steps.js
	stepsJS string
	//go:embed page/fleet.js
	fleetJS string
	//go:embed page/page.js
	pageJS string
)

// WriteHTML writes the page. Users' text reaches it only as JSON with < escaped, which the script
// turns into text nodes; and its policy lets nothing else run or load.
func (r *Report) WriteHTML(w io.Writer) error {
	script := formatJS + plotJS + stepsJS + jobJS + fleetJS + pageJS
	policy := fmt.Sprintf("default-src 'none'; style-src %s; script-src %s", sourceHash(pageCSS), sourceHash(script))
	page := strings.NewReplacer("{{policy}}", policy, "/*style*/", pageCSS, "/*script*/", script).Replace(pageHTML)
	before, after, _ := strings.Cut(page, "{{data}}")

	out := bufio.NewWriterSize(w, 256<<10)
	fmt.Fprint(out, before)
	// The report is the first line and each job's history a further one, parsed when it is shown.
	lines := json.NewEncoder(out)
	err := lines.Encode(r)
	for i := 0; i < len(r.histories) && err == nil; i++ {
		err = lines.Encode(&r.histories[i])
	}
	fmt.Fprint(out, after)
	return errors.Join(err, out.Flush())
}

func sourceHash(source string) string {
	sum := sha256.Sum256([]byte(source))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// Save writes the page to a file that only its owner can read, as it holds SQL.
func (r *Report) Save(path string) error {
	return config.Replace(path, 0o600, func(file *os.File) error { return r.WriteHTML(file) })
}
