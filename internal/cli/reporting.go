package cli

import (
	"errors"
	"fmt"
	"os"
	"path"
	"regexp"
	"slices"

	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/report"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/report/format"
)

// reporting holds the options of both commands that write a report.
type reporting struct {
	options                          report.Options
	format, output, colour, selector string
	ignoreLines                      []string
	maxLength                        int
	exitCode                         bool

	flags *pflag.FlagSet
}

func (r *reporting) declare(flags *pflag.FlagSet, title string) {
	r.flags = flags
	flags.StringVar(&r.format, "format", "markdown", "the `FORMAT`: markdown, html, text or json")
	flags.StringVarP(&r.output, "output", "o", "", "write to `FILE`, not to standard output")
	flags.IntVar(&r.maxLength, "max-length", 0,
		"leave out whole sections to stay within `BYTES`; 0 is no limit (default 65536 for markdown, else 0)")
	flags.StringVar(&r.options.Title, "title", title, "the heading, as `TEXT`")
	flags.IntVar(&r.options.Context, "context", 3, "show `N` unchanged lines around a change")
	flags.StringVar(&r.colour, "color", "auto", "`WHEN` to colour text: auto, always or never")
	flags.StringSliceVar(&r.options.Applications, "app", nil,
		"report only applications whose name or path matches `GLOB`, and those below them")
	flags.StringVarP(&r.selector, "selector", "l", "",
		"report only applications whose labels, or their ancestors', match `SELECTOR`")
	flags.StringSliceVar((*[]string)(&r.options.IgnoreKinds), "ignore-kind", nil,
		"leave out objects of a `KIND`, such as ConfigMap or *.cert-manager.io")
	flags.StringArrayVar(&r.ignoreLines, "ignore-line", nil, "do not count a change to a line that matches `REGEXP`")
	flags.BoolVar(&r.exitCode, "exit-code", false,
		"exit with 1 if there is a change, drift, a conflict, a risk, a warning from this provider, "+
			"a Degraded application, or something not compared")
}

// check reads the options, before any work is done.
func (r *reporting) check() (err error) {
	switch {
	case !slices.Contains([]string{"markdown", "html", "text", "json"}, r.format):
		return fmt.Errorf("--format is %q, not markdown, html, text or json", r.format)
	case !slices.Contains([]string{"auto", "always", "never"}, r.colour):
		return fmt.Errorf("--color is %q, not auto, always or never", r.colour)
	case r.maxLength < 0 || r.options.Context < 0:
		return errors.New("--max-length and --context cannot be negative")
	case r.format == "json" && r.maxLength > 0:
		return errors.New("--max-length does not go with --format json, which is always whole")
	case r.format == "markdown" && !r.flags.Changed("max-length"):
		r.maxLength = format.CommentLimit
	}
	if r.selector != "" {
		if r.options.Selector, err = labels.Parse(r.selector); err != nil {
			return fmt.Errorf("--selector: %w", err)
		}
	}
	for _, text := range r.ignoreLines {
		pattern, err := regexp.Compile(text)
		if err != nil {
			return fmt.Errorf("--ignore-line: %w", err)
		}
		r.options.IgnoreLines = append(r.options.IgnoreLines, pattern)
	}
	return checkGlobs(r.options.Applications, r.options.IgnoreKinds)
}

func checkGlobs(lists ...[]string) error {
	for _, glob := range slices.Concat(lists...) {
		if _, err := path.Match(glob, ""); err != nil {
			return fmt.Errorf("%q is not a valid glob", glob)
		}
	}
	return nil
}

func (r *reporting) write(p Process, input report.Input) (int, error) {
	changes := report.Compare(input, r.options)
	isSelecting := len(r.options.Applications) > 0 || r.selector != ""
	if isSelecting && len(changes.Applications)+changes.Unchanged == 0 {
		// A misspelt name must not pass for a clean result.
		changes.Warnings = append(changes.Warnings, report.Item{Text: "The selection matches no application."})
	}
	text, err := r.textOf(p, changes)
	if err != nil {
		return failed, err
	}
	if r.output == "" {
		err = p.print(text)
	} else {
		err = os.WriteFile(p.path(r.output), []byte(text), 0o666)
	}
	if r.exitCode && changes.HasChanges() {
		return hasChanges, err
	}
	return succeeded, err
}

func (r *reporting) textOf(p Process, changes *report.Report) (string, error) {
	switch r.format {
	case "json":
		return format.JSON(changes)
	case "html":
		return format.Write(changes, format.HTML{}, r.maxLength)
	case "text":
		isTerminal := r.output == "" && p.takesColour()
		hasColour := r.colour == "always" || r.colour == "auto" && isTerminal
		return format.Write(changes, format.Text{Colour: hasColour}, r.maxLength)
	}
	return format.Write(changes, format.Markdown{}, r.maxLength)
}

func (p Process) takesColour() bool {
	file, isFile := p.Stdout.(*os.File)
	if !isFile || os.Getenv("NO_COLOR") != "" || os.Getenv("TERM") == "dumb" {
		return false
	}
	info, err := file.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice != 0
}
