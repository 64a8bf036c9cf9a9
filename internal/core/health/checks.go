package health

import (
	"errors"
	"fmt"
	"strings"

	"github.com/google/cel-go/cel"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// Checks are the user's own rules, compiled. The zero value has none. They are safe for concurrent use.
type Checks struct {
	byKind map[schema.GroupKind]check
}

type check struct {
	source        spec.HealthCheck
	ready, failed cel.Program
}

// Compile prepares the user's rules. It costs nothing if there are none.
func Compile(sources []spec.HealthCheck) (Checks, error) {
	if len(sources) == 0 {
		return Checks{}, nil
	}
	byKind := map[schema.GroupKind]check{}
	for _, source := range sources {
		kind := schema.GroupKind{Group: source.Group, Kind: source.Kind}
		if _, repeated := byKind[kind]; repeated {
			return Checks{}, hint.With(fmt.Errorf("%s has two health checks", kind), "Join their expressions in one.")
		}
		compiled, err := compileCheck(source)
		if err != nil {
			return Checks{}, fmt.Errorf("the health check of %q: %w", kind, err)
		}
		byKind[kind] = compiled
	}
	return Checks{byKind}, nil
}

func compileCheck(source spec.HealthCheck) (compiled check, err error) {
	switch {
	case source.Kind == "":
		return check{}, errors.New("it names no kind")
	case strings.Contains(source.Group+source.Kind, "*"):
		return check{}, hint.With(errors.New("it has a wildcard"), "Write one check for each kind.")
	case strings.Contains(source.Group, "/") || source.Group == "v1":
		return check{}, hint.With(errors.New("its group has a version"), "Leave the version out. The core group is empty.")
	}
	compiled.source = source
	if compiled.ready, err = compileExpression(source.Ready); err != nil {
		return check{}, fmt.Errorf("ready: %w", err)
	}
	if source.Failed != "" {
		if compiled.failed, err = compileExpression(source.Failed); err != nil {
			return check{}, fmt.Errorf("failed: %w", err)
		}
	}
	return compiled, nil
}

func (c check) judge(live *unstructured.Unstructured) Result {
	if isBehind(live, statusOf(live)["observedGeneration"]) {
		return unobserved(live)
	}
	if c.failed != nil {
		if failed, err := evaluate(c.failed, live); err == nil && failed {
			return Result{Degraded, "its health check finds that " + oneLine(c.source.Failed)}
		}
	}
	switch ready, err := evaluate(c.ready, live); {
	case err != nil:
		return Result{Progressing, fmt.Sprintf("its health check has no answer yet: %v", err)}
	case !ready:
		return Result{Progressing, "its health check waits for " + oneLine(c.source.Ready)}
	}
	return Result{Healthy, "its health check passes"}
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
