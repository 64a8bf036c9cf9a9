package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/pflag"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/report"
)

type reportCommand struct{ reporting reporting }

func (c *reportCommand) declare(flags *pflag.FlagSet) { c.reporting.declare(flags, "GitOps plan") }

func (c *reportCommand) run(_ context.Context, p Process, args []string) (int, error) {
	err := c.reporting.check()
	if len(args) != 1 {
		err = errors.New("give one file with a plan in JSON, or - for standard input")
	}
	if err != nil {
		return failed, usageError("report", err)
	}
	data, err := p.read(args[0])
	if err != nil {
		return failed, err
	}
	input, err := report.FromPlan(data)
	if err != nil {
		if args[0] == "-" {
			args[0] = "standard input"
		}
		return failed, fmt.Errorf("%s: %w", args[0], err)
	}
	return c.reporting.write(p, input)
}
