package fleet

import (
	"bufio"
	"fmt"
	"io"
	"strings"
)

// WritePrometheus writes the status as the node exporter's textfile collector reads it.
func (s *Status) WritePrometheus(out io.Writer) error {
	w := bufio.NewWriter(out)
	head := func(name, help string) {
		fmt.Fprintf(w, "# HELP hive_advise_%s %s\n# TYPE hive_advise_%[1]s gauge\n", name, help)
	}
	gauge := func(name, help string, value float64) {
		head(name, help)
		fmt.Fprintf(w, "hive_advise_%s %g\n", name, value)
	}
	gauge("status_timestamp_seconds", "When this was written.", float64(s.fleet.Now))
	gauge("jobs", "Jobs in the store.", float64(s.Jobs))
	gauge("runs", "Real runs in the period.", float64(s.Runs))
	gauge("tuned_runs", "Real runs in the period that used a best.", float64(s.TunedRuns))
	gauge("net_saved_seconds", "Running time saved, less all that was spent.", s.Net.Seconds)
	gauge("net_saved_byte_seconds", "Container memory times time saved, less all that was spent.", s.Net.MBSeconds*(1<<20))
	if s.fleet.Config.Price > 0 {
		gauge("net_saved_money", "The same at the price in config.yml.", s.Net.Money)
	}
	counts := map[AlertKind]int{}
	isWritten := map[[2]string]bool{} // the collector rejects a file that has a series twice
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)
	head("alert", "1 for each job and kind of alert.")
	for _, a := range s.Alerts {
		// Prometheus keeps the label job for itself.
		if key := [2]string{a.Job, string(a.Kind)}; !isWritten[key] {
			fmt.Fprintf(w, "hive_advise_alert{id=\"%s\",name=\"%s\",kind=\"%s\"} 1\n", a.Job, escape.Replace(strings.ToValidUTF8(a.Name, "?")), a.Kind)
			isWritten[key] = true
		}
		counts[a.Kind]++
	}
	head("alerts", "Alerts by kind.")
	for _, kind := range alertKinds() {
		fmt.Fprintf(w, "hive_advise_alerts{kind=\"%s\"} %d\n", kind, counts[kind])
	}
	return w.Flush()
}
