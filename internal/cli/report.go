package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/pflag"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/report/planfile"
)

type reportCommand struct {
	reporting reporting
	log       string
}

func (c *reportCommand) declare(flags *pflag.FlagSet) {
	c.reporting.declare(flags, "GitOps plan")
	flags.StringVar(&c.log, "log", "", "add the plan's warnings from `FILE`, the output of terraform plan -json")
}

func (c *reportCommand) run(_ context.Context, p Process, args []string) (int, error) {
	err := c.reporting.check()
	if len(args) != 1 {
		err = errors.New("give one file with a plan in JSON, or - for standard input")
	} else if args[0] == "-" && c.log == "-" {
		err = errors.New("only one of the plan and its log can come from standard input")
	}
	if err != nil {
		return failed, usageError("report", err)
	}
	data, err := p.read(args[0])
	if err != nil {
		return failed, err
	}
	input, err := planfile.Read(data)
	if err != nil {
		if args[0] == "-" {
			args[0] = "standard input"
		}
		return failed, fmt.Errorf("%s: %w", args[0], err)
	}
	if err := c.addLog(p, input); err != nil {
		return failed, err
	}
	return c.reporting.write(p, input.Input)
}

func (c *reportCommand) addLog(p Process, input *planfile.Plan) error {
	if !c.reporting.flags.Changed("log") {
		input.NoteMissingLog()
		return nil
	}
	data, err := p.read(c.log)
	if err != nil {
		return fmt.Errorf("--log: %w", err)
	}
	return input.AddLog(c.log, data)
}
