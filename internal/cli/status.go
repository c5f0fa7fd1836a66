package cli

import (
	"time"

	"github.com/urfave/cli/v2"

	"hive-advise/internal/report"
)

func statusCommand(env *environment) *cli.Command {
	return &cli.Command{
		Name:  "status",
		Usage: "the morning check: what failed, ran far slower, did not run or lost its best; exits with 1 if anything did",
		Flags: []cli.Flag{
			jsonFlag(),
			&cli.DurationFlag{Name: "since", Value: 24 * time.Hour, Usage: "look back for this `TIME`"},
			&cli.BoolFlag{Name: "quiet", Usage: "print nothing if there is no alert, so that cron sends no mail"},
			&cli.StringFlag{Name: "prometheus", Usage: "also write metrics to `FILE`, for the node exporter; - for stdout alone"},
		},
		Action: func(c *cli.Context) error { return runStatus(env, c) },
	}
}

func runStatus(env *environment, c *cli.Context) error {
	if err := wantArguments(c, 0, 0); err != nil {
		return err
	}
	if c.Duration("since") <= 0 {
		return usageError(c, "--since must be above 0")
	}
	_, f, err := env.openFleet()
	if err != nil {
		return err
	}
	status, err := f.Status(c.Duration("since"))
	if err != nil {
		return err
	}
	path := c.String("prometheus")
	if path == "-" {
		err = status.WritePrometheus(env.stdout)
	} else if !c.Bool("quiet") || len(status.Alerts) > 0 {
		err = env.print(c, report.Status{Status: status})
	}
	if err == nil && path != "" && path != "-" {
		err = report.Replace(path, 0o644, status.WritePrometheus) // the exporter runs as another user
	}
	if err == nil && len(status.Alerts) > 0 {
		return cli.Exit("", exitFailure)
	}
	return err
}
