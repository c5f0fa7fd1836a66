package lint

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"hive-advise/internal/human"
)

// Has reports whether any finding is at least that grave.
func (r Report) Has(severity Severity) bool {
	return slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Severity.AtLeast(severity) })
}

// Only returns the report without the findings that are less grave.
func (r Report) Only(severity Severity) Report {
	r.Findings = slices.DeleteFunc(slices.Clone(r.Findings), func(f Finding) bool { return !f.Severity.AtLeast(severity) })
	return r
}

// WriteText lists the findings, and counts them on the last line.
func (r Report) WriteText(w io.Writer) {
	out := bufio.NewWriter(w)
	defer out.Flush()
	counts := map[Severity]int{}
	for _, f := range r.Findings {
		counts[f.Severity]++
		fmt.Fprintln(out, f)
	}
	fmt.Fprintf(out, "%s, %s and %s in %s\n", human.Count(counts[Error], "error"), human.Count(counts[Warning], "warning"),
		human.Count(counts[Note], "note"), human.Count(r.Files, "file"))
}

// MarshalJSON gives the findings alone, as a list.
func (r Report) MarshalJSON() ([]byte, error) { return json.Marshal(r.Findings) }

// ParseSeverity reads a severity's name.
func ParseSeverity(name string) (Severity, error) {
	if severity := Severity(strings.ToLower(name)); severity == Error || severity == Warning || severity == Note {
		return severity, nil
	}
	return "", fmt.Errorf("there is no severity %q; use error, warning or note", name)
}
