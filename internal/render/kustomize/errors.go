package kustomize

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// realHint stands for the library's message, which can name what a chart has made of a secret.
const realHint = "The cause is hidden, as the objects hold real secrets. " +
	"Look for a name, a label or a field that a chart takes from a sensitive, looked-up or generated value."

var (
	// The library wraps a failure once for each kustomization above it, and
	// quotes it again at each component.
	componentStep = regexp.MustCompile(`^accumulating components: accumulateDirectory: (".*")$`)
	directoryStep = regexp.MustCompile(`(?s)^` +
		`(?:accumulating resources: accumulation err='[^\n]*?must resolve to a file': )?` +
		`(?:recursed accumulation of|couldn't make target for) path '([^']*)': (.*)`)
	// It also tries each entry as a file and as a directory, and reports both.
	notAFile      = regexp.MustCompile(`^accumulating resources: accumulation err='[^\n]*?must resolve to a file': `)
	notADirectory = regexp.MustCompile(`(?s)^accumulating resources: accumulation err='(.*)': must build at directory: .*`)
	failedFile    = regexp.MustCompile(`(?s)^(?:accumulating resources: )?` +
		`(?:accumulating|merging) resources from '([^']*)': (.*)`)
)

// explain names the innermost kustomization or file that failed, and the cause.
func (b *builder) explain(k *kustomization, message string) error {
	for {
		if match := componentStep.FindStringSubmatch(message); match != nil {
			if unquoted, err := strconv.Unquote(match[1]); err == nil {
				message = unquoted
				continue
			}
		}
		match := directoryStep.FindStringSubmatch(message)
		if match == nil {
			break
		}
		if inner, found := b.prepared[filepath.ToSlash(match[1])]; found {
			k = inner
		}
		message = match[2]
	}
	message = notADirectory.ReplaceAllString(notAFile.ReplaceAllString(message, ""), "$1")
	cause := func(text string) error { return errors.New(b.workspace.withRepositoryPaths(withoutContents(text))) }

	if match := failedFile.FindStringSubmatch(message); match != nil {
		if err := k.faultIn(match[1]); err != nil {
			return err
		}
		return k.errorAt(match[1], fmt.Errorf("%s: %w", match[1], cause(match[2])))
	}
	return fmt.Errorf("%s: %w", k.name(), cause(message))
}

// faultIn reads a resource file again, since the library counts lines from the
// start of each document, if it gives any.
func (k *kustomization) faultIn(entry string) error {
	data, readErr := k.read(entry)
	manifests, err := object.Decode(k.nameOf(entry), data)
	if readErr == nil && err != nil {
		return err
	}
	for _, manifest := range manifests {
		if manifest.GetName() == "" {
			return hint.With(fmt.Errorf("%s: the %s has no metadata.name", manifest.Origin, manifest.GetKind()),
				"Give it a name. Kustomize needs one even beside generateName.")
		}
	}
	return nil
}

// dumps are the places where the library prints a configuration, a patch, an
// object or a value. Any of them may be a Secret's.
var dumps = []struct {
	pattern     *regexp.Regexp
	replacement string
}{
	{regexp.MustCompile("(?s)trouble configuring builtin (\\w+) with config: `\n.*\n`: "), "$1: "},
	{regexp.MustCompile(`\[patch: "(?:[^"\\]|\\.)*"\]`), "an inline patch"},
	{regexp.MustCompile(`(?s)merging from generator .*?\}: (id |found multiple|failed to)`), "a generator's $1"},
	{regexp.MustCompile(`resid\.ResId\{Gvk:resid\.Gvk\{[^}]*Kind:"([^"]*)"[^}]*\}, Name:"([^"]*)"[^}]*\}`), "$1 $2"},
	{regexp.MustCompile(`(?s)literal sources .*`), "an entry of a generator's literals is not key=value"},
	{regexp.MustCompile(`\[\d+( \d+)+\]`), "(hidden)"},
	{regexp.MustCompile(`(?s)decoding .*`), "a JSON patch cannot be decoded"},
	{regexp.MustCompile(`(?s)(invalid utf8 bytes|out of bounds|must specify a target|` +
		`patch appears to be empty|invalid document separator|` +
		`is not a string|content summary|illegally repeats the key|` +
		`invalid schema file|unknown patch strategy|strconv\.\w+).*`), "$1"},
	{regexp.MustCompile(`(?s)[:;,]? (node contents|in object|for the following resource).*`), ""},
	{regexp.MustCompile(`unmarshal errors:\n\s*(line \d+: )?`), ""},
	// Whatever else spans lines, or prints a structure.
	{regexp.MustCompile(`(?s)[\s:]*(\n|\[?&?[\w.]*\{|map\[).*`), ""},
}

var capitalizedWord = regexp.MustCompile(`^[A-Z][a-z]* `)

// withoutContents cuts a message of the library down to its own words.
func withoutContents(message string) string {
	for _, dump := range dumps {
		message = dump.pattern.ReplaceAllString(message, dump.replacement)
	}
	if message = strings.TrimSpace(object.WithoutQuotedInput(message)); message == "" {
		return "an object is malformed"
	}
	return capitalizedWord.ReplaceAllStringFunc(message, strings.ToLower)
}
