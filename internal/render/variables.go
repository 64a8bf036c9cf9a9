package render

import (
	"cmp"
	"os"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

// variables are Argo CD's build environment. The process's own is never read.
type variables map[string]string

func variablesOf(app spec.Application, source spec.Source, revision string) variables {
	return variables{
		"$":                                 "$",
		"ARGOCD_APP_NAME":                   app.Name,
		"ARGOCD_APP_NAMESPACE":              app.Destination.Namespace,
		"ARGOCD_APP_PROJECT_NAME":           cmp.Or(app.Project, "default"),
		"ARGOCD_APP_REVISION":               revision,
		"ARGOCD_APP_REVISION_SHORT":         revision[:min(7, len(revision))],
		"ARGOCD_APP_REVISION_SHORT_8":       revision[:min(8, len(revision))],
		"ARGOCD_APP_SOURCE_REPO_URL":        source.RepoURL,
		"ARGOCD_APP_SOURCE_PATH":            source.Path,
		"ARGOCD_APP_SOURCE_TARGET_REVISION": source.TargetRevision,
	}
}

// expand replaces $X and ${X}. An unknown name gives nothing, and $$ gives $.
func (v variables) expand(text string) string {
	return os.Expand(text, func(name string) string { return v[name] })
}

func (v variables) expandList(texts []string) []string {
	expanded := make([]string, len(texts))
	for i, text := range texts {
		expanded[i] = v.expand(text)
	}
	return expanded
}

func (v variables) expandValues(pairs map[string]string) map[string]string {
	expanded := make(map[string]string, len(pairs))
	for key, value := range pairs {
		expanded[key] = v.expand(value)
	}
	return expanded
}

func (v variables) expandJsonnet(inputs []spec.JsonnetVariable) []spec.JsonnetVariable {
	expanded := make([]spec.JsonnetVariable, len(inputs))
	for i, input := range inputs {
		input.Value = v.expand(input.Value)
		expanded[i] = input
	}
	return expanded
}
