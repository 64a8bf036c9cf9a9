package helm

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/intercept"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

const (
	goString = `"(?:[^"\\]|\\.)*"`
	hidden   = "(hidden)"
)

var (
	// The engine's own short form, for syntax errors and for fail and required.
	shortError = regexp.MustCompile(`(?s)^(parse|execution) error at \((.+?):(\d+)(?::\d+)?\): (.*)`)
	// One step of a chain of include and tpl calls.
	callFrame = regexp.MustCompile(`(?s)template: ([^:\n]+):(\d+)(?::\d+)?: (?:executing ` + goString + ` at <(.*?)>: )?`)
	tplInput  = regexp.MustCompile(`(?:cannot parse template|error during tpl function execution for) ` + goString + `: `)
	// A field such as .Values.a.b is safe to show; other code can hold literals.
	plainField = regexp.MustCompile(`^[\w.$]+$`)
	quotedText = regexp.MustCompile(goString + "|`[^`]*`" + `|\B'[^']*'`)
	// These messages hold only names from the template's code, and types.
	valueFreeCause = regexp.MustCompile(`^(nil pointer evaluating|can't evaluate field|wrong type for value|` +
		`wrong number of args|invalid value; expected|` +
		`function "\w+" not defined|undefined variable|` +
		`(error calling include: template: no )?template "|unexpected (EOF|\{\{))`)
	fieldCause = regexp.MustCompile(`^(nil pointer evaluating|can't evaluate field|wrong number of args for) .*`)
	// These go on with the value at fault.
	valueCause = regexp.MustCompile(`(?s)(range can't iterate over|can't use|(?:non-|un)comparable types?|` +
		`unable to cast|invalid syntax|can't print|` +
		`error parsing regexp|regexp:|unable to parse url|improper constraint|error parsing ip|can't convert).*`)
)

// templateError says where in the repository the engine failed, and why. A
// chart's values may be bound for a Secret, so it repeats none of them. own is
// the session's failure if the session stopped the engine, and else nil.
func (r rendering) templateError(err, own error) error {
	const next = "Correct the template, or the values that it reads."
	message := intercept.Unsplice(err.Error())
	newFunction := missingHelm4Function(message)
	if match := shortError.FindStringSubmatch(message); match != nil && own == nil {
		where := cmp.Or(r.places[r.templates()[match[2]]], r.dir) + ":" + match[3]
		switch isParse := match[1] == "parse"; {
		case isParse && newFunction != "":
			return needsHelm4(where, newFunction)
		case isParse && r.host.Real:
			return hint.With(fmt.Errorf("%s: invalid template", where), next)
		case isParse:
			return hint.With(fmt.Errorf("%s: invalid template: %s", where, r.safeCause(match[4], false)), next)
		case r.host.Real:
			return hint.With(fmt.Errorf("%s: the chart stops with fail or required", where), realHint)
		}
		return hint.With(fmt.Errorf("%s: the chart stops with: %s", where, oneLine(r.withoutValues(match[4]))),
			"Set the values that the chart asks for.")
	}

	at := r.faultIn(message)
	switch {
	case own != nil:
		return fmt.Errorf("%s: %w", at.where, own)
	case newFunction != "":
		return needsHelm4(at.where, newFunction)
	case r.host.Real:
		return hint.With(fmt.Errorf("%s: %s", at.where, kindOfFault(at.cause)), realHint)
	case !at.inTpl && plainField.MatchString(at.code) && !strings.HasPrefix(at.cause, "error calling "+at.code):
		at.where += ": at " + at.code
	}
	return hint.With(fmt.Errorf("%s: %s", at.where, r.safeCause(at.cause, at.inTpl)), next)
}

var undefinedFunction = regexp.MustCompile(`function "(\w+)" not defined$`)

// missingHelm4Function returns the function that the engine does not know, if Helm 4 does. Else it returns "".
func missingHelm4Function(message string) string {
	if match := undefinedFunction.FindStringSubmatch(message); match != nil && isHelm4Function(match[1]) {
		return match[1]
	}
	return ""
}

func needsHelm4(where, function string) error {
	return hint.With(fmt.Errorf("%s: the chart needs Helm 4: Helm 3 has no function %s", where, function),
		"Set helm_version to v4.")
}

// fault is the innermost step of a chain of calls that failed.
type fault struct {
	where, code, cause string
	inTpl              bool
}

func (r rendering) faultIn(message string) fault {
	templates := r.templates()
	found := fault{where: r.dir, cause: tplInput.ReplaceAllString(message, "")}
	var places []string
	for _, frame := range callFrame.FindAllStringSubmatch(found.cause, -1) {
		_, found.cause, _ = strings.Cut(found.cause, frame[0])
		template, line, code := templates[frame[1]], frame[2], frame[3]
		found.inTpl = template == nil
		if !found.inTpl {
			places = append(places, r.places[template]+":"+line)
			found.code = code
		}
	}
	if len(places) > 0 {
		found.where = places[len(places)-1]
	}
	if len(places) > 1 && places[0] != found.where {
		found.where += " (called from " + places[0] + ")"
	}
	if found.inTpl {
		found.where += ": in the text passed to tpl"
	}
	return found
}

// safeCause removes the chart's values from the engine's message. The text that is passed
// to tpl is itself a value, so with inTpl even the names of fields are hidden.
func (r rendering) safeCause(cause string, inTpl bool) string {
	if strings.Contains(cause, "rendering template has a nested reference name") {
		return "a template includes itself without end"
	}
	switch {
	case !valueFreeCause.MatchString(cause):
		cause = r.withoutValues(valueCause.ReplaceAllString(cause, "$1 "+hidden))
	case inTpl:
		cause = fieldCause.ReplaceAllString(cause, "$1 "+hidden)
	default:
		return cause
	}
	return oneLine(quotedText.ReplaceAllString(cause, hidden))
}

func oneLine(message string) string { return strings.Join(strings.Fields(message), " ") }

// withoutValues puts the name of each value in place of its text. It spares
// what the templates spell out themselves: that is the message's own wording.
func (r rendering) withoutValues(message string) string {
	const shortest = 3
	var wording strings.Builder
	for _, template := range r.templates() {
		wording.Write(template.Data)
	}
	names := map[string]string{}
	eachScalar("", r.values, func(path string, scalar any) {
		for _, form := range printedForms(scalar) {
			if len(form) < shortest || names[form] != "" {
				continue
			}
			if strings.Contains(message, form) && !strings.Contains(wording.String(), form) {
				names[form] = "(the value of " + path + ")"
			}
		}
	})
	var pairs []string
	for _, form := range slices.SortedFunc(maps.Keys(names), func(a, b string) int { return len(b) - len(a) }) {
		pairs = append(pairs, form, names[form])
	}
	return strings.NewReplacer(pairs...).Replace(message)
}

// printedForms are the ways in which a template commonly prints a value.
func printedForms(scalar any) []string {
	if _, isBool := scalar.(bool); isBool {
		return nil
	}
	text := fmt.Sprint(scalar)
	quoted := strconv.Quote(text)
	forms := []string{text, quoted[1 : len(quoted)-1], base64.StdEncoding.EncodeToString([]byte(text))}
	if number, ok := scalar.(float64); ok {
		forms = append(forms, strconv.FormatFloat(number, 'f', -1, 64))
	}
	for line := range strings.Lines(text) {
		forms = append(forms, strings.TrimSpace(line))
	}
	return forms
}

var subchartMismatch = regexp.MustCompile(`type mismatch on ([^:\s]+)`)

// valuesError rewords a failure to merge values, whose message prints them.
func (c *Chart) valuesError(err error) error {
	if match := subchartMismatch.FindStringSubmatch(err.Error()); match != nil {
		return hint.With(fmt.Errorf("%s: the values of the subchart %s are not a mapping", c.dir, match[1]),
			"Write them as `key: value` pairs under the subchart's name.")
	}
	return hint.With(fmt.Errorf("%s: the values of the chart and its dependencies cannot be merged", c.dir), chartHint)
}
