package cluster

import (
	"context"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

type warningsKey struct{}

// WithWarnings returns a context whose requests pass the API server's warnings,
// such as a deprecated version or a pod security violation, to report.
func WithWarnings(ctx context.Context, report func(warning string)) context.Context {
	return context.WithValue(ctx, warningsKey{}, report)
}

// WithoutWarnings returns a context for dry runs whose warnings would be repeated, or be about another object.
func WithoutWarnings(ctx context.Context) context.Context { return WithWarnings(ctx, func(string) {}) }

type warningHandler struct{}

func (warningHandler) HandleWarningHeaderWithContext(ctx context.Context, _ int, _, text string) {
	// Argo CD has chosen the name that Kubernetes advises against.
	if report, found := ctx.Value(warningsKey{}).(func(string)); found && !strings.Contains(text, spec.ArgoCDFinalizer) {
		report(text)
	}
}
