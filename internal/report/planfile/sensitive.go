package planfile

import (
	"encoding/json"
	"slices"
	"strings"

	kubejson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/credential"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

// shortestSensitive keeps true and admin readable, and masks a PIN.
const shortestSensitive = 6

// sensitiveValues returns the values that a plan marks sensitive. Terraform does not tell them to a provider, so they
// may be anywhere in what the provider has rendered.
func (p *planJSON) sensitiveValues() credential.Known {
	variables := map[string]json.RawMessage{}
	for name, variable := range p.Variables {
		variables[name] = variable.Value
	}
	found := slices.Concat(p.Configuration.Root.sensitiveValues(variables), p.PriorState.Values.Root.sensitiveValues())
	changes := slices.Concat(p.Changes, p.Drift)
	for _, deferred := range p.Deferred {
		changes = append(changes, deferred.Change)
	}
	for _, resource := range changes {
		change := resource.Change
		found = append(found, textsOf(marked(change.Before, change.BeforeSensitive))...)
		found = append(found, textsOf(marked(change.After, change.AfterSensitive))...)
	}
	current := credential.NewKnown(found, shortestSensitive)
	for _, resource := range p.Changes {
		change := resource.Change
		if resource.isOurs() {
			before, after := marked(change.Before, change.BeforeSensitive), marked(change.After, change.AfterSensitive)
			found = append(found, formerValues(before, after, current)...)
		}
	}
	return credential.NewKnown(found, shortestSensitive)
}

// sensitiveValues returns the values of the sensitive variables of a module and of those that it calls. A plan has
// the values of the root's variables only. Another module's are known if they are constants, or are passed on.
func (m configModule) sensitiveValues(given map[string]json.RawMessage) (found []string) {
	for name, variable := range m.Variables {
		if given[name] == nil {
			given[name] = variable.Default
		}
		if variable.Sensitive {
			found = append(found, withContents(textsOf(decodeAny(given[name])))...)
		}
	}
	for _, call := range m.Calls {
		passed := map[string]json.RawMessage{}
		for name, expression := range call.Expressions {
			passed[name] = expression.Value
			if len(expression.References) == 1 {
				passed[name] = given[strings.TrimPrefix(expression.References[0], "var.")]
			}
		}
		found = append(found, call.Module.sensitiveValues(passed)...)
	}
	return found
}

func (m stateModule) sensitiveValues() (found []string) {
	for _, resource := range m.Resources {
		texts := textsOf(marked(resource.Values, resource.Sensitive))
		if resource.Mode == "data" && !resource.isOurs() {
			texts = withContents(texts)
		}
		found = append(found, texts...)
	}
	for _, child := range m.Children {
		found = append(found, child.sensitiveValues()...)
	}
	return found
}

// marked returns the part of a value that Terraform's marks make sensitive, or nil.
func marked(value, marks json.RawMessage) any {
	if !strings.Contains(string(marks), "true") {
		return nil
	}
	return keepMarked(decodeAny(value), decodeAny(marks))
}

func keepMarked(value, marks any) any {
	switch marks := marks.(type) {
	case bool:
		if marks {
			return value
		}
	case map[string]any:
		fields, _ := value.(map[string]any)
		kept := map[string]any{}
		for name, mark := range marks {
			kept[name] = keepMarked(fields[name], mark)
		}
		return kept
	case []any:
		items, _ := value.([]any)
		kept := make([]any, min(len(items), len(marks)))
		for i := range kept {
			kept[i] = keepMarked(items[i], marks[i])
		}
		return kept
	}
	return nil
}

// withContents adds the values inside those texts that are documents, as a secret store's often are. It is not for
// the arguments of a resource: one sensitive value marks all of a yamlencode, whose other values are no secrets.
func withContents(texts []string) []string {
	all := slices.Clone(texts)
	for _, text := range texts {
		all = append(all, textsOf(decodeDocument(text))...)
	}
	return all
}

// formerValues returns what the arguments of before have in the places where those of after have a known secret.
// A plan does not have the former value of a variable, but the objects in its state do.
func formerValues(before, after any, known credential.Known) (found []string) {
	switch after := after.(type) {
	case map[string]any:
		fields, _ := before.(map[string]any)
		for name, value := range after {
			found = append(found, formerValues(fields[name], value, known)...)
		}
	case []any:
		items, _ := before.([]any)
		for i := range min(len(items), len(after)) {
			found = append(found, formerValues(items[i], after[i], known)...)
		}
	case string, int64, float64:
		was, now := strings.Join(textsOf(before), ""), strings.Join(textsOf(after), "")
		if was == now {
			return nil
		}
		if document := decodeDocument(now); document != nil {
			return formerValues(decodeDocument(was), document, known)
		}
		// The text around the secrets is the same on both sides, unless it has changed too.
		const gap = "\x00"
		if around := strings.Split(known.Replace(now, func(string) string { return gap }), gap); len(around) > 1 {
			return []string{strings.TrimSuffix(strings.TrimPrefix(was, around[0]), around[len(around)-1])}
		}
	}
	return found
}

// decodeDocument returns the map or the list that text is in YAML or JSON, or nil.
func decodeDocument(text string) any {
	data, err := yaml.YAMLToJSON([]byte(text))
	if err != nil || !strings.ContainsAny(string(data[:1]), "{[") {
		return nil
	}
	return decodeAny(data)
}

// decodeAny returns nil for a part that the plan does not have.
func decodeAny(data json.RawMessage) (value any) {
	if kubejson.Unmarshal(data, &value) != nil {
		return nil
	}
	return value
}

// textsOf returns the strings and the numbers in a value.
func textsOf(value any) []string { return object.Hidden(value, nil) }
