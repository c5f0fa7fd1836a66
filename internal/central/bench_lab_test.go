//go:build lab

package central

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"hive-advise/internal/job"
	"hive-advise/internal/labtest"
	"hive-advise/internal/storetest"
	"hive-advise/store"
)

// BenchmarkNight times one night's sync of 50 gateways, one after the other. Each has the large store and makes a fiftieth
// of the night's runs. From the second night on, each takes in a whole night of the others' runs.
func BenchmarkNight(b *testing.B) {
	const count = 50
	b.Setenv(PasswordVariable, labtest.DatabasePassword)
	model := filepath.Join(b.TempDir(), "home")
	must(b, storetest.Fill(model, storetest.Large()))
	for server, start := range map[string]func(testing.TB) string{"PostgreSQL": labtest.StartPostgres, "MySQL": labtest.StartMySQL} {
		b.Run(server, func(b *testing.B) {
			url := start(b)
			first := openGateway(b, copyOf(b, model), url, "")
			began := time.Now()
			first.sync()
			firstSeconds := time.Since(began).Seconds()
			jobs, err := first.Store.Jobs()
			must(b, err)
			must(b, first.Store.Close())
			gateways := make([]gateway, count)
			for i := range gateways {
				gateways[i] = openGateway(b, copyOf(b, first.Store.Dir), url, "")
			}
			var took time.Duration
			for night := range int64(2) {
				for i, g := range gateways {
					var records []store.Record
					for at := i; at < len(jobs); at += count {
						run := &job.Run{Kind: job.Original, Status: "ok", Started: began.Unix() + night*86400, Seconds: 100, Steps: typicalSteps()}
						records = append(records, store.Record{Job: jobs[at].Sighting, SeenAt: run.Started, Runs: []*job.Run{run}})
					}
					must(b, g.Store.Save(records...))
				}
				began := time.Now()
				for _, g := range gateways {
					g.sync()
				}
				took = time.Since(began)
			}
			b.ReportMetric(firstSeconds, "s/first-sync")
			b.ReportMetric(took.Seconds(), "s/night")
		})
	}
}

func typicalSteps() []job.StepRun {
	stages := []job.Stage{{Name: "Map 1", Tasks: 40, Peak: 20, Seconds: 60.5, Busy: 900.5}, {Name: "Reducer 2", Reduces: true, Tasks: 9, Peak: 9, Seconds: 30.5, Busy: 200.5}}
	return []job.StepRun{{Step: "2f1kq0b7s9d3x-1", Line: 3, Status: "ok", Seconds: 95.5, Counters: &job.Counters{Stages: stages}}}
}

func copyOf(b *testing.B, dir string) string {
	to := filepath.Join(b.TempDir(), "home")
	must(b, os.Mkdir(to, 0o700))
	must(b, os.CopyFS(to, os.DirFS(dir)))
	return to
}
