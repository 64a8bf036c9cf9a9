package object

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/limit"
)

var yamlErrorLine = regexp.MustCompile(`line (\d+): `)

func (d Document) syntaxError(err error) error {
	switch message := err.Error(); {
	case strings.Contains(message, "exceeded max depth"):
		err = limit.Exceeded("the document nests more than %d levels deep", limit.Nesting)
	case strings.Contains(message, "excessive aliasing"):
		err = limit.Exceeded("YAML aliases make up more of the document than its parser allows")
	}
	if errors.Is(err, limit.ErrExceeded) {
		return fmt.Errorf("%s: %w", d.Start(), err)
	}
	if line := firstInvalidLine(d.Text); line > 0 {
		return hint.With(fmt.Errorf("%s: invalid YAML: the text is neither UTF-8 nor UTF-16", d.originAt(line)),
			"Save the file as UTF-8.")
	}
	origin := d.Start()
	cause := strings.TrimPrefix(err.Error(), "yaml: ")
	if match := yamlErrorLine.FindStringSubmatchIndex(cause); match != nil {
		line, _ := strconv.Atoi(cause[match[2]:match[3]])
		origin = d.originAt(line)
		cause = cause[match[1]:]
	}
	if at, slip := d.slipNear(origin); slip != nil {
		return hint.With(fmt.Errorf("%s: invalid YAML: %s", at, slip.cause), "%s", slip.next)
	}
	return hint.With(fmt.Errorf("%s: invalid YAML: %s", origin, WithoutQuotedInput(cause)),
		"Correct the syntax there. Values that start with a special character need quotes.")
}

// slip is a mistake that an editor or a paste leaves, and that the parser's message does not name.
type slip struct {
	pattern     *regexp.Regexp
	cause, next string
}

var slips = []slip{
	{regexp.MustCompile(`^ *\t`), "a tab indents the line", "Indent with spaces."},
	{regexp.MustCompile(`^[ -]*([\w./-]+:)?\x{a0}`), "a no-break space (U+00A0) stands for a space",
		"Replace it. Text that is copied from a web page often has them."},
	{regexp.MustCompile("^```"), "the line is a Markdown code fence", "Remove it."},
}

// slipNear looks at the line that the parser blames, and at its neighbours, since the parser may notice early or late.
func (d Document) slipNear(blamed Origin) (Origin, *slip) {
	if blamed.Line == 0 {
		return blamed, nil
	}
	number := 0
	for line := range bytes.Lines(d.Text) {
		number++
		at := d.originAt(number)
		isNear := at.Line >= blamed.Line-1 && at.Line <= blamed.Line+1
		for i := range slips {
			if isNear && slips[i].pattern.Match(line) {
				return at, &slips[i]
			}
		}
	}
	return blamed, nil
}

// The YAML parser's messages that repeat their input, which may be a password.
var quotingMessages = []struct {
	pattern     *regexp.Regexp
	replacement string
}{
	{regexp.MustCompile(`unknown anchor '.*' referenced`), "a value starts with * but names no anchor"},
	{regexp.MustCompile(`anchor '.*' value contains itself`), "an anchor contains itself"},
	{regexp.MustCompile(`(?s)(invalid map key|unsupported map key).*`),
		"a key is not a string (is this an unrendered {{ template }}?)"},
	{regexp.MustCompile("(?s)(cannot (?:decode|unmarshal) !!\\w+) `.*`"), "$1"},
}

// WithoutQuotedInput removes from a YAML parser's message the input that it repeats.
func WithoutQuotedInput(message string) string {
	for _, quoting := range quotingMessages {
		message = quoting.pattern.ReplaceAllString(message, quoting.replacement)
	}
	return message
}

// firstInvalidLine returns 0 if all of text is UTF-8.
func firstInvalidLine(text []byte) int {
	number := 0
	for line := range bytes.Lines(text) {
		number++
		if !utf8.Valid(line) {
			return number
		}
	}
	return 0
}
