package cli

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"hive-advise/internal/size"
)

func sizeCommand(env *environment) *cli.Command {
	return &cli.Command{
		Name:        "size",
		Usage:       "work out YARN, MapReduce and Tez memory settings from one node's hardware",
		Description: "hive-advise size --cores 24 --memory 64 --disks 12",
		Flags: []cli.Flag{
			jsonFlag(),
			&cli.IntFlag{Name: "cores", Aliases: []string{"c"}, Usage: "a node has `N` cores", DefaultText: "none"},
			&cli.IntFlag{Name: "memory", Aliases: []string{"m"}, Usage: "a node has this many `GB`", DefaultText: "none"},
			&cli.IntFlag{Name: "disks", Aliases: []string{"d"}, Usage: "a node has `N` data disks", DefaultText: "none"},
			&cli.BoolFlag{Name: "hbase", Usage: "the nodes also run HBase"},
			&cli.StringFlag{Name: "format", Value: "table", Usage: "print a table, xml or set lines"},
			&cli.BoolFlag{Name: "fit", Usage: "print tuning.yml with its ranges fitted to this cluster"},
			&cli.BoolFlag{Name: "write", Usage: "save the fitted tuning.yml, and keep a copy of the old one"},
		},
		Action: func(c *cli.Context) error { return runSize(env, c) },
	}
}

func runSize(env *environment, c *cli.Context) error {
	if err := wantArguments(c, 0, 0); err != nil {
		return err
	}
	sizing, err := size.Of(size.Node{Cores: c.Int("cores"), MemoryGB: c.Int("memory"), Disks: c.Int("disks"), HBase: c.Bool("hbase")})
	switch fits := c.Bool("fit") || c.Bool("write"); {
	case err != nil:
		return usageError(c, "%v", err)
	case fits && (c.Bool("json") || c.IsSet("format")):
		return usageError(c, "--fit and --write give YAML, so they take neither --json nor --format")
	case fits:
		return fitTuning(env, sizing, c.Bool("write"))
	case c.Bool("json"):
		return env.printJSON(sizing)
	}
	text, err := sizing.Format(c.String("format"))
	if err != nil {
		return usageError(c, "%v", err)
	}
	_, err = fmt.Fprint(env.stdout, text)
	return err
}

func fitTuning(env *environment, sizing size.Sizing, save bool) error {
	cfg, err := env.config()
	if err != nil {
		return err
	}
	fitted, err := sizing.FitTuning(cfg)
	if err != nil {
		return err
	}
	if !save {
		_, err = env.stdout.Write(fitted)
		return err
	}
	path, backup, err := size.SaveTuning(cfg, fitted)
	if err != nil {
		return err
	}
	env.say("wrote %s", path)
	if backup != "" {
		env.say("the old file is now %s", backup)
	}
	return nil
}
