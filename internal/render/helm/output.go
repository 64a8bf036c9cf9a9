package helm

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/unknown"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/warncode"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/limit"
)

const helmHookAnnotation = "helm.sh/hook"

var (
	testEvents      = []string{"test", "test-success"}
	lifecycleEvents = []string{
		"pre-install", "post-install", "pre-upgrade", "post-upgrade",
		"pre-rollback", "post-rollback", "pre-delete", "post-delete",
	}
)

// decode returns the objects in the templates' output.
func (r rendering) decode(documents []*document) ([]object.Manifest, error) {
	var manifests []object.Manifest
	for _, document := range documents {
		template, value := document.template, document.value
		if r.host.Trace != nil && unknown.In(string(document.Text)) {
			if cause := unknown.CheckContained(value); cause != nil {
				return nil, r.host.Trace.Doubt(template, cause)
			}
		}
		if document.err != nil {
			return nil, r.outputError(template, document.err)
		}
		if !r.keeps(template, document.fields()) {
			continue
		}
		found, err := object.FromValue(value, document.Start())
		if err != nil {
			return nil, r.outputError(template, err)
		}
		for _, manifest := range found {
			manifest.Origin = object.Origin{File: template}
			manifests = append(manifests, manifest)
		}
	}
	return manifests, nil
}

// outputError rewords an error about a document with no file name, ":<line>: <cause>".
func (r rendering) outputError(template string, err error) error {
	line, cause, _ := strings.Cut(strings.TrimPrefix(err.Error(), ":"), ": ")
	if refusal := limit.In(err); refusal != nil {
		return fmt.Errorf("%s: line %s of its output: %w", template, line, refusal)
	}
	if r.host.Real && !errors.Is(err, object.ErrNoKind) {
		cause = "invalid YAML"
	}
	return hint.With(fmt.Errorf("%s: line %s of its output: %s", template, line, cause),
		"Check the template's indentation and quoting, and the values it inserts. `helm template --debug` prints its output.")
}

// keeps reports whether Helm would print the document.
func (r rendering) keeps(template string, document map[string]any) bool {
	events, isHook := annotation(document, helmHookAnnotation)
	if !isHook {
		return true
	}
	isTest := false
	for event := range strings.SplitSeq(strings.ToLower(events), ",") {
		event = strings.TrimSpace(event)
		if slices.Contains(testEvents, event) {
			isTest = true
		} else if !slices.Contains(lifecycleEvents, event) {
			name := strconv.Quote(event)
			if r.host.Real {
				name = "of that name"
			}
			r.warn(warncode.HookNotRun.Label("An object of %s is left out, as by Helm, which knows no hook %s."),
				template, name)
			return false
		}
	}
	isSkipped := r.release.SkipHooks || (isTest && r.release.SkipTests)
	return !isSkipped
}

// annotation reads one annotation even when another is not a string.
func annotation(fields map[string]any, name string) (string, bool) {
	value, found, _ := unstructured.NestedString(fields, "metadata", "annotations", name)
	return value, found
}
