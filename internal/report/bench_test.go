package report

import (
	"encoding/json"
	"io"
	"testing"

	"hive-advise/internal/config"
	"hive-advise/internal/job"
	"hive-advise/internal/storetest"
)

func BenchmarkLargeStore(b *testing.B) {
	cfg, st := config.Defaults(nil), storetest.Open(b, storetest.Large())
	measure := func(name string, command func() error) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if err := command(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
	measure("jobs", func() error {
		jobs, err := ListJobs(cfg, st)
		jobs.WriteText(io.Discard)
		return err
	})
	measure("jobs-json", func() error {
		jobs, err := ListJobs(cfg, st)
		if err != nil {
			return err
		}
		return json.NewEncoder(io.Discard).Encode(jobs)
	})
	measure("show", func() error {
		job, err := st.FindJob("orders_daily_0")
		if err != nil {
			return err
		}
		detail, err := ShowJob(cfg, nil, st, job, 1000)
		if err == nil {
			detail.WriteText(io.Discard)
		}
		return err
	})
	measure("report", func() error {
		r, err := Gather(cfg, st, func(*job.Job) string { return "" })
		if err != nil {
			return err
		}
		return r.WriteHTML(io.Discard)
	})
}
