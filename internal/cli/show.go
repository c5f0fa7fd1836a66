package cli

import (
	"github.com/urfave/cli/v2"

	"hive-advise/internal/report"
)

func showCommand(env *environment) *cli.Command {
	return &cli.Command{
		Name:      "show",
		Usage:     "show a job's best, the evidence for it, its runs and its findings",
		ArgsUsage: "JOB",
		Flags: []cli.Flag{
			jsonFlag(),
			&cli.BoolFlag{Name: "diff", Usage: "print the best as a patch to the job's scripts"},
			&cli.IntFlag{Name: "runs", Value: 1000, Usage: "read the latest `N` runs; -1 for all"},
		},
		Action: func(c *cli.Context) error {
			home, job, err := env.openJob(c, 0, 0)
			if err != nil {
				return err
			}
			if c.Bool("diff") {
				diff, err := report.DiffJob(home.Tuning, home.Store, job)
				if err != nil {
					return err
				}
				return env.print(c, diff)
			}
			detail, err := report.ShowJob(home.Config, home.Tuning, home.Store, job, c.Int("runs"))
			if err != nil {
				return err
			}
			return env.print(c, detail)
		},
	}
}
