package cli

import (
	"cmp"

	"github.com/urfave/cli/v2"

	"hive-advise/internal/central"
)

func syncCommand(env *environment) *cli.Command {
	return &cli.Command{
		Name:  "sync",
		Usage: "merge this store with the central PostgreSQL or MySQL database that config.yml names",
		Flags: []cli.Flag{jsonFlag(), passwordFlag()},
		Action: func(c *cli.Context) error {
			if err := wantArguments(c, 0, 0); err != nil {
				return err
			}
			home, err := env.open()
			if err != nil {
				return err
			}
			ctx, stop := interruptible(c)
			defer stop()
			database, err := central.Open(ctx, home.Config)
			if err != nil {
				return err
			}
			defer database.Close()
			sampler, err := env.sampler(c, home)
			if err != nil {
				return err
			}
			summary, err := database.Sync(ctx, home, sampler.Check)
			if summary == nil {
				return err
			}
			if err = cmp.Or(err, env.print(c, summary)); err == nil && summary.Bests.AnyRefused() {
				return cli.Exit("", exitFailure)
			}
			return err
		},
	}
}
