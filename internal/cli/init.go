package cli

import (
	"io"

	"github.com/urfave/cli/v2"

	"hive-advise/internal/omniadvisor"
	"hive-advise/internal/setup"
)

func initCommand(env *environment) *cli.Command {
	return &cli.Command{
		Name:    "init",
		Aliases: []string{"init_environment"},
		Usage:   "create the store, an editable tuning.yml, and the hive and beeline links",
		Flags: []cli.Flag{
			jsonFlag(),
			&cli.StringFlag{Name: "links", Usage: "put the links in `DIR`"},
			&cli.BoolFlag{Name: "hook", Usage: "add a line to hive-env.sh that sends every call on this host through the shim"},
			&cli.StringFlag{Name: "from", Usage: "take over the settings of the OmniAdvisor in `DIR`"},
		},
		Action: func(c *cli.Context) error { return runInit(env, c) },
	}
}

type initResult struct {
	setup.Result
	From *omniadvisor.Takeover `json:"from,omitempty"`
}

func (r initResult) WriteText(w io.Writer) {
	if r.From != nil {
		r.From.WriteText(w)
	}
	r.Result.WriteText(w)
}

func runInit(env *environment, c *cli.Context) error {
	if err := wantArguments(c, 0, 0); err != nil {
		return err
	}
	home, err := env.open()
	var result initResult
	if err == nil && c.IsSet("from") {
		result.From, err = omniadvisor.TakeOver(home.Config, c.String("from"))
	}
	if err == nil {
		result.Result, err = setup.Init(home.Config, c.String("links"), c.Bool("hook"))
	}
	if err != nil {
		return err
	}
	return env.print(c, result)
}
