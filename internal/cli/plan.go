package cli

import (
	"path"

	"github.com/urfave/cli/v2"

	"hive-advise/internal/fleet"
	"hive-advise/internal/report"
	"hive-advise/internal/sample"
)

func planCommand(env *environment) *cli.Command {
	return &cli.Command{
		Name:  "plan",
		Usage: "price each job before anything is spent, and say which ones sample --all would take",
		Flags: append(limitFlags(), jsonFlag()),
		Action: func(c *cli.Context) error {
			limits, err := readLimits(c)
			if err == nil {
				err = wantArguments(c, 0, 0)
			}
			if err != nil {
				return err
			}
			home, f, err := env.openFleet()
			if err != nil {
				return err
			}
			plan, err := f.Plan(limits, sample.Vet(home.Tuning, home.Store))
			if err != nil {
				return err
			}
			return env.print(c, report.Plan(plan))
		},
	}
}

// limitFlags are those that plan and sample share.
func limitFlags() []cli.Flag {
	return []cli.Flag{
		&cli.DurationFlag{Name: "budget", Usage: "stop sampling after this `TIME`, such as 90m", DefaultText: "none"},
		&cli.IntFlag{Name: "limit", Usage: "take at most `N` jobs", DefaultText: "none"},
		&cli.StringSliceFlag{Name: "match", Usage: "take only the jobs whose name fits a `PATTERN`, such as 'mart.*'"},
		&cli.StringSliceFlag{Name: "exclude", Usage: "leave out the jobs whose name fits a `PATTERN`"},
		&cli.BoolFlag{Name: "one-offs", Usage: "also take the jobs that have run only once, or not lately, as if they ran every night"},
		&cli.IntFlag{Name: "parallel", Value: 1, Usage: "sample `N` jobs at once"},
		&cli.IntFlag{Name: "rounds", Usage: "try up to `N` candidates for each job, searching on once its findings are used up", DefaultText: "only the findings"},
	}
}

func readLimits(c *cli.Context) (fleet.Limits, error) {
	limits := fleet.Limits{
		Budget: c.Duration("budget"), Jobs: c.Int("limit"), Match: c.StringSlice("match"), Exclude: c.StringSlice("exclude"),
		Parallel: c.Int("parallel"), Rounds: c.Int("rounds"), OneOffs: c.Bool("one-offs"),
	}
	if c.IsSet("rounds") && limits.Rounds < 1 || c.IsSet("limit") && limits.Jobs < 1 || limits.Parallel < 1 || c.IsSet("budget") && limits.Budget <= 0 {
		return limits, usageError(c, "--rounds, --parallel, --limit and --budget must be above 0")
	}
	for _, pattern := range append(limits.Match, limits.Exclude...) {
		if _, err := path.Match(pattern, ""); err != nil {
			return limits, usageError(c, "%q is no pattern; close its [ or write \\[", pattern)
		}
	}
	return limits, nil
}
