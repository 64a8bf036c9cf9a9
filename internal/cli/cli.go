// Package cli holds the commands that the provider's binary also runs: report, diff and render.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/visible"
)

const program = "terraform-provider-gitops"

// Exit codes, as diff and git diff have them.
const (
	succeeded  = 0
	hasChanges = 1
	failed     = 2
)

// Process is what a command has of the outside.
type Process struct {
	Version string
	// Dir is where relative paths start, if not in the working directory.
	Dir            string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

type command interface {
	declare(flags *pflag.FlagSet)
	run(ctx context.Context, p Process, args []string) (code int, err error)
}

type definition struct {
	command                           command
	name, arguments, summary, details string
}

func definitions() []definition {
	return []definition{
		{&reportCommand{}, "report", "PLAN.json", "Write a report of a Terraform plan",
			"PLAN.json is the output of \"terraform show -json PLANFILE\". With -, it is read from standard input."},
		{&diffCommand{}, "diff", "[ROOT...]",
			"Write that report between two revisions, with no cluster and no state",
			"A root is a file of Applications or ApplicationSets, or a directory to look for them and for Flux's clusters\n" +
				"in. With none, the whole repository is searched. Sources that name it are read from each side in turn."},
		{&renderCommand{}, "render", "ROOT...", "Print a tree of applications as a YAML stream",
			"A root is a file of Applications or ApplicationSets, a directory to look for them and for Flux's clusters in,\n" +
				"or - for standard input."},
	}
}

func (d definition) flags() *pflag.FlagSet {
	flags := pflag.NewFlagSet(d.name, pflag.ContinueOnError)
	flags.SortFlags = false
	flags.Usage = func() {}
	flags.SetOutput(io.Discard)
	d.command.declare(flags)
	return flags
}

// Flag is one option of a command.
type Flag struct{ Command, Name, Shorthand, Type, Default string }

// Flags lists the options of all commands.
func Flags() []Flag {
	var all []Flag
	for _, d := range definitions() {
		d.flags().VisitAll(func(f *pflag.Flag) {
			all = append(all, Flag{d.name, f.Name, f.Shorthand, f.Value.Type(), f.DefValue})
		})
	}
	return all
}

// IsCommand reports whether the arguments are a user's. Terraform gives none, and a debugger -debug.
func IsCommand(args []string) bool {
	if len(args) == 0 {
		return false
	}
	name, _, _ := strings.Cut(args[0], "=")
	return name != "-debug" && name != "--debug"
}

// Run runs the command that args name, and returns the exit code.
func Run(ctx context.Context, args []string, p Process) int {
	code, err := p.dispatch(ctx, args)
	if err == nil {
		return code
	}
	if ctx.Err() != nil {
		err = errors.New("interrupted")
	}
	for _, one := range hint.Split(err) {
		p.say("Error: " + one.Error())
		if next := hint.Of(one); next != "" {
			p.say("  " + inFlags(next))
		}
	}
	return failed
}

func (p Process) dispatch(ctx context.Context, args []string) (code int, err error) {
	if p.Dir, err = filepath.Abs(p.Dir); err != nil {
		return failed, err
	}
	if len(args) == 2 && args[0] == "help" {
		args = []string{args[1], "--help"}
	}
	switch {
	case len(args) == 0 || slices.Contains([]string{"help", "-h", "-help", "--help"}, args[0]):
		return succeeded, p.print(overview())
	case slices.Contains([]string{"version", "-version", "--version"}, args[0]):
		return succeeded, p.print(program + " " + p.Version + "\n")
	}
	for _, d := range definitions() {
		if d.name != args[0] {
			continue
		}
		flags := d.flags()
		err := flags.Parse(args[1:])
		if errors.Is(err, pflag.ErrHelp) {
			return succeeded, p.print(d.help(flags))
		}
		if err != nil {
			return failed, usageError(d.name, err)
		}
		return d.command.run(ctx, p, flags.Args())
	}
	return failed, hint.With(fmt.Errorf("%q is not a command", args[0]),
		"The commands are report, diff, render and version. See: %s --help", program)
}

func (d definition) help(flags *pflag.FlagSet) string {
	return fmt.Sprintf("Usage: %s %s [options] %s\n\n%s. Secrets are masked.\n\n%s\n\nOptions:\n%s",
		program, d.name, d.arguments, d.summary, d.details, flags.FlagUsagesWrapped(120))
}

func overview() string {
	text := "Usage: " + program + " COMMAND [options]\n\n" +
		"A Terraform provider, which Terraform starts with no arguments, and these commands:\n\n"
	for _, d := range definitions() {
		text += fmt.Sprintf("  %-8s %s\n", d.name, d.summary)
	}
	return text + "  version  Print the version\n\n" +
		"Each has --help. The exit code is 0, or 2 after an error, or with --exit-code 1 for anything to review.\n"
}

func usageError(name string, err error) error {
	return hint.With(err, "See: %s %s --help", program, name)
}

// inFlags turns a next step that speaks of Terraform's attributes into one for the command line.
func inFlags(next string) string {
	// No flag relaxes TLS, and rendered content may not, since it could have a login sent in the clear.
	const notFollowed = " The commands have no such setting. A source's own `insecure` is not followed: "
	const orExclude = ", or leave out what reads it with --exclude."
	switch {
	case strings.Contains(next, "set `plain_http`"):
		next += notFollowed + "serve the registry over HTTPS" + orExclude
	case strings.Contains(next, "or `insecure`"):
		next += notFollowed + "have this machine trust the certificate's authority" + orExclude
	case strings.Contains(next, "the provider's `repositories`"):
		next += " The commands have no provider block: they take a token from --token URL=VARIABLE, " +
			"and all else from your git, SSH or Helm configuration."
	}
	return strings.NewReplacer(
		"exclude_applications", "--exclude",
		"an entry in source_overrides", "--override URL=DIR",
		"kube_version", "--kube-version",
		"helm_version", "--helm-version",
		"api_versions", "--api-versions",
		"`cache_dir`", "--cache-dir",
		"`repo_url`", "repoURL",
		"`target_revision`", "targetRevision",
		"sync_policy.allow_empty", "syncPolicy.automated.allowEmpty",
		"the provider's repositories", "--token URL=VARIABLE",
	).Replace(next)
}

func (p Process) print(text string) error {
	_, err := io.WriteString(p.Stdout, text)
	return err
}

// say writes to standard error. Further lines are marked, so that none from a manifest is a command to a CI runner.
func (p Process) say(text string) {
	_, _ = io.WriteString(p.Stderr, strings.ReplaceAll(visible.Lines(text), "\n", "\n  | ")+"\n")
}

func (p Process) path(name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(p.Dir, name)
}

// read reads a file, or standard input for -.
func (p Process) read(name string) ([]byte, error) {
	if name == "-" {
		return io.ReadAll(p.Stdin)
	}
	return os.ReadFile(p.path(name))
}

func (p Process) readManifests(name string) ([]object.Manifest, error) {
	data, err := p.read(name)
	if err != nil {
		return nil, err
	}
	return object.Decode(name, data)
}
