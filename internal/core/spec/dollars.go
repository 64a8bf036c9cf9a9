package spec

import (
	"maps"
	"regexp"
	"slices"
	"strings"
)

// Argo CD expands $name in some texts of a source, drops a name that it does not know, and reads $$ as $. The model
// keeps to that. In HCL only Argo CD's own variables are expanded, so texts from there are escaped on their way in.

const variableName = `ARGOCD_APP_(?:NAME|NAMESPACE|PROJECT_NAME|REVISION(?:_SHORT(?:_8)?)?|` +
	`SOURCE_(?:REPO_URL|PATH|TARGET_REVISION))`

var (
	variableOrDollar = regexp.MustCompile(`\$(?:` + variableName + `\b|\{` + variableName + `\})?`)
	// activeDollar is a dollar sign that the expansion would not leave alone.
	activeDollar = regexp.MustCompile(`\$[\w{*#$@!?-]`)
)

// EscapeDollars returns the text that expands to text, with only Argo CD's own variables replaced.
func EscapeDollars(text string) string {
	if !activeDollar.MatchString(text) {
		return text
	}
	return variableOrDollar.ReplaceAllStringFunc(text, func(match string) string {
		if match == "$" {
			return "$$"
		}
		return match
	})
}

// WithDollarsEscaped returns the application with EscapeDollars applied to its sources.
func (a Application) WithDollarsEscaped() Application {
	a.Sources = slices.Clone(a.Sources)
	for i, source := range a.Sources {
		a.Sources[i] = source.WithExpandedTexts(EscapeDollars)
	}
	return a
}

// HasEscapedDollar reports whether a value of the source holds a dollar sign that has to be kept from expansion.
func (s Source) HasEscapedDollar() (found bool) {
	s.WithExpandedTexts(func(text string) string {
		found = found || strings.Contains(text, "$$")
		return text
	})
	return found
}

// WithExpandedTexts returns the source with an edit made to each free-form value in which variables are expanded.
func (s Source) WithExpandedTexts(edit func(string) string) Source {
	if s.Helm != nil {
		s.Helm = new(*s.Helm)
		s.Helm.Parameters = slices.Clone(s.Helm.Parameters)
		for i, parameter := range s.Helm.Parameters {
			s.Helm.Parameters[i].Value = edit(parameter.Value)
		}
	}
	if s.Kustomize != nil && s.Kustomize.CommonAnnotationsEnvsubst {
		s.Kustomize = new(*s.Kustomize)
		s.Kustomize.CommonAnnotations = maps.Clone(s.Kustomize.CommonAnnotations)
		for name, value := range s.Kustomize.CommonAnnotations {
			s.Kustomize.CommonAnnotations[name] = edit(value)
		}
	}
	if s.Directory != nil && s.Directory.Jsonnet != nil {
		jsonnet := *s.Directory.Jsonnet
		jsonnet.ExtVars = editedVariables(jsonnet.ExtVars, edit)
		jsonnet.TLAs = editedVariables(jsonnet.TLAs, edit)
		s.Directory = new(*s.Directory)
		s.Directory.Jsonnet = &jsonnet
	}
	return s
}

func editedVariables(variables []JsonnetVariable, edit func(string) string) []JsonnetVariable {
	variables = slices.Clone(variables)
	for i, variable := range variables {
		variables[i].Value = edit(variable.Value)
	}
	return variables
}
