// Package substitute replaces variables in built objects, as the postBuild of a Flux Kustomization does.
package substitute

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/fluxcd/pkg/envsubst/parse"
	"sigs.k8s.io/yaml"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/limit"
)

const (
	marker  = "kustomize.toolkit.fluxcd.io/substitute"
	outHint = "To keep the text as it is, write $${...}, or give the object the annotation " + marker + ": disabled."
)

var validName = regexp.MustCompile(`^[_[:alpha:]][_[:alnum:]]*$`)

// Doubts are the variables of a build whose real values cannot be known.
type Doubts struct {
	// Unknown are those for which a placeholder stands.
	Unknown []string
	// Assumed are those that show with a default or an earlier value, which an unread reference may override.
	Assumed []string
}

// Manifests returns the objects with their variables replaced.
func Manifests(manifests []object.Manifest, variables spec.Variables) ([]object.Manifest, Doubts, error) {
	for _, name := range slices.Sorted(maps.Keys(variables.Values)) {
		if !validName.MatchString(name) {
			return nil, Doubts{}, hint.With(fmt.Errorf("postBuild has the key %q, which is no variable's name", name),
				"Use only letters, digits and _, and no digit first. Flux takes every key of substituteFrom for a variable.")
		}
	}
	s := newSubstitution(variables)
	var replaced []object.Manifest
	for _, manifest := range manifests {
		found, err := s.manifest(manifest)
		if err != nil {
			return nil, Doubts{}, fmt.Errorf("%s: %s %s: %w", manifest.Origin, manifest.GetKind(), manifest.GetName(), err)
		}
		replaced = append(replaced, found...)
	}
	doubts := Doubts{Unknown: slices.Sorted(maps.Keys(s.unknown)), Assumed: slices.Sorted(maps.Keys(s.assumed))}
	return replaced, doubts, nil
}

// substitution is the work on one build.
type substitution struct {
	spec.Variables
	unknown, assumed map[string]bool
	// size is the most that the objects so far can have grown to.
	size float64
}

func newSubstitution(variables spec.Variables) *substitution {
	return &substitution{Variables: variables, unknown: map[string]bool{}, assumed: map[string]bool{}}
}

func (s *substitution) manifest(manifest object.Manifest) ([]object.Manifest, error) {
	isDisabled := func(field string) bool {
		return object.String(manifest.Object, "metadata", field, marker) == "disabled"
	}
	canonical := object.Canonical(manifest.Object)
	if isDisabled("labels") || isDisabled("annotations") || !strings.Contains(canonical, "$") {
		return []object.Manifest{manifest}, nil
	}
	// Flux works on this very text, so that a value can change a key, or turn into a number.
	printed, err := yaml.JSONToYAML([]byte(canonical))
	if err != nil {
		return nil, errors.New("it holds a character that YAML cannot carry")
	}
	text, err := s.text(string(printed))
	if err != nil {
		return nil, err
	}
	value, err := object.Document{Text: []byte(text)}.Value()
	if refusal := limit.In(err); refusal != nil {
		return nil, refusal
	}
	if err != nil {
		return nil, hint.With(errors.New("with its variables replaced, it is no valid YAML"),
			"Look for a value with a character that YAML gives a meaning, such as a colon, and put quotes into the value.")
	}
	return object.FromValue(value, manifest.Origin)
}

func (s *substitution) text(text string) (string, error) {
	// The parser recurses without a bound.
	if strings.Count(text, "${") > limit.TemplateActions {
		return "", limit.Exceeded("it has more than %d variables", limit.TemplateActions)
	}
	tree, err := parse.Parse(text)
	if err != nil {
		return "", hint.With(fmt.Errorf("it has a ${...} that Flux cannot read: %w", err), "Correct it. "+outHint)
	}
	unset := map[string]bool{}
	s.size += s.measure(tree.Root, unset)
	if s.size > limit.Output {
		return "", limit.Exceeded("with their variables replaced, the objects have more than %s", limit.MiB(limit.Output))
	}
	if len(unset) > 0 && len(s.Unread) == 0 {
		names := strings.Join(slices.Sorted(maps.Keys(unset)), "}, ${")
		return "", hint.With(fmt.Errorf("postBuild sets no variable for ${%s}", names),
			"Set it in substitute or substituteFrom, or give it a default, as in ${name:=value}. "+outHint)
	}
	return s.expand(tree.Root)
}

// measure returns the most that a node can print, and notes the variables that have neither a value nor a default.
func (s *substitution) measure(node parse.Node, unset map[string]bool) (size float64) {
	switch node := node.(type) {
	case *parse.TextNode:
		return float64(len(node.Value))
	case *parse.ListNode:
		for _, item := range node.Nodes {
			size += s.measure(item, unset)
		}
	case *parse.FuncNode:
		for _, argument := range node.Args {
			size += s.measure(argument, unset)
		}
		value, isUnset := s.valueOf(node)
		if isUnset {
			unset[node.Param] = true
		}
		if node.Name == "//" {
			size *= float64(len(value) + 1)
		}
		size += float64(len(value))
	}
	return size
}
