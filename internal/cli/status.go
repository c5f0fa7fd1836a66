package cli

import (
	"os"
	"time"

	"github.com/urfave/cli/v2"

	"hive-advise/internal/config"
	"hive-advise/internal/importer"
	"hive-advise/internal/report"
)

func statusCommand(env *environment) *cli.Command {
	return &cli.Command{
		Name:  "status",
		Usage: "the morning check: what failed, ran far slower, did not run or lost its best; exits with 1 if anything did",
		Flags: []cli.Flag{
			jsonFlag(),
			&cli.StringFlag{Name: "since", Value: "24h", Usage: "look back to this `TIME`: an age such as 7d, or a date"},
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
	period, err := importer.ParsePeriod(c.String("since"), "", time.Now())
	if err != nil {
		return usageError(c, "%v", err)
	}
	_, f, err := env.openFleet()
	if err != nil {
		return err
	}
	status, err := f.Status(time.Since(period.Since))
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
		// The exporter runs as another user.
		err = config.Replace(path, 0o644, func(file *os.File) error { return status.WritePrometheus(file) })
	}
	if err == nil && len(status.Alerts) > 0 {
		return cli.Exit("", exitFailure)
	}
	return err
}
