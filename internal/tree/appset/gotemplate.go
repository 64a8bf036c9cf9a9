package appset

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/meter"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/splice"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/limit"
)

const templateName = "field"

var errMissingKey = errors.New("missing key")

func (r *renderer) execute(key templateKey, given parameters) (string, error) {
	parsed, found := r.parsed[key]
	if !found {
		parsed = template.New(templateName).Funcs(functions()).Funcs(r.metered).Option(r.options...)
		if key.strict {
			parsed.Option("missingkey=error")
		}
		text, err := withMeter(key.text)
		if err != nil {
			return "", err
		}
		if _, err := parsed.Parse(text); err != nil {
			return "", hint.With(errors.New(plainMessage(err, key.text)),
				"Correct the template. With goTemplate, a parameter starts with a dot: {{ .name }}.")
		}
		r.parsed[key] = parsed
	}
	var rendered strings.Builder
	if err := parsed.Execute(&rendered, given); err != nil {
		return "", explain(err, key.text, given)
	}
	return rendered.String(), meter.Charge(r.meter, float64(rendered.Len()))
}

// meterFunction returns the renderer's meter, to the code that withMeter adds.
const meterFunction = "splicedMeter"

// withMeter leaves invalid text as it is, for the parser to report.
func withMeter(text string) (string, error) {
	if err := meter.CheckText(text); err != nil {
		return "", err
	}
	_, trees := splice.Parse(text)
	edits, err := meter.Edits(text, trees, meterFunction)
	return splice.Apply(text, edits), err
}

var meterCode = regexp.MustCompile(`\(` + meterFunction + `\.SplicedArgumentOf "\w+" |\)\.Value\b|` +
	meterFunction + `\.Spliced\w+ \| `)

// text/template tells its failures apart only in words.
var (
	templatePosition = regexp.MustCompile(`^template: ` + templateName + `:(\d+)(?::\d+)?: (?:executing "[^"]*" )?`)
	missingKey       = regexp.MustCompile(`(?s)^(.*): ` +
		`(?:map has no entry for key "(.*)"|can't evaluate field (\S+) in type .*)$`)
)

func explain(err error, text string, given parameters) error {
	if refusal := limit.In(err); refusal != nil {
		return refusal
	}
	message := meterCode.ReplaceAllString(plainMessage(err, text), "")
	if match := missingKey.FindStringSubmatch(message); match != nil {
		return hint.With(fmt.Errorf("%w %q %s", errMissingKey, match[2]+match[3], match[1]),
			`The row has: %s. Correct the name, or give an optional key a default: {{ dig "key" "default" . }}.`,
			strings.Join(slices.Sorted(maps.Keys(given)), ", "))
	}
	if next := hint.Of(err); next != "" {
		return hint.With(errors.New(message), "%s", next)
	}
	return hint.With(errors.New(message), "Correct the template, or the row that it is given.")
}

// plainMessage drops the template's made-up name, and the line unless there are several.
func plainMessage(err error, text string) string {
	match := templatePosition.FindStringSubmatch(err.Error())
	if match == nil {
		return err.Error()
	}
	message := strings.TrimPrefix(err.Error(), match[0])
	if strings.Contains(text, "\n") {
		return "on line " + match[1] + " " + message
	}
	return message
}
