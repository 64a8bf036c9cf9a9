package plugin

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

var notInName = regexp.MustCompile(`[^A-Z0-9_]`)

// SourceVariables returns what a source's plugin block passes on, as NAME=value. Each name has a prefix, so a source
// cannot set PATH or the like. expand fills Argo CD's variables into a value of env.
func SourceVariables(block spec.Plugin, expand func(string) string) []string {
	// Strings always have a JSON form.
	all, _ := json.Marshal(block.Parameters)
	variables := []string{"ARGOCD_APP_PARAMETERS=" + string(all)}
	for _, variable := range block.Env {
		variables = append(variables, "ARGOCD_ENV_"+variable.Name+"="+expand(variable.Value))
	}
	asName := func(text string) string { return notInName.ReplaceAllString(strings.ToUpper(text), "_") }
	for _, parameter := range block.Parameters {
		name := "PARAM_" + asName(parameter.Name)
		if parameter.String != nil {
			variables = append(variables, name+"="+*parameter.String)
		}
		for _, key := range slices.Sorted(maps.Keys(parameter.Map)) {
			variables = append(variables, name+"_"+asName(key)+"="+parameter.Map[key])
		}
		for i, item := range parameter.Array {
			variables = append(variables, fmt.Sprintf("%s_%d=%s", name, i, item))
		}
	}
	return variables
}
