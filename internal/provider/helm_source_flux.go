package provider

import (
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/drift"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/control"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/standalone"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

func checkFluxSource(ctx context.Context, run *plan.Run, secret standalone.Secret) error {
	if secret.Public["insecure"] != "" {
		return hint.With(errors.New("insecure cannot be handed to Flux, which always checks a certificate"), "Give ca_certificate in its place.")
	}
	if err := run.CheckKind(ctx, spec.Flux, spec.HelmRepository); !plan.IsPending(err) {
		return err
	}
	return nil
}

// resumeCompanion takes up the HelmRepository of an imported Helm source, and puts its interval into state.
func resumeCompanion(ctx context.Context, client *cluster.Client, secret standalone.Secret, state attributes) (standalone.Companion, error) {
	if secret.Companion == nil {
		return standalone.Companion{}, nil
	}
	live, err := control.Find(ctx, client, &unstructured.Unstructured{Object: secret.Companion})
	if live == nil {
		return standalone.Companion{}, err
	}
	if fields, interval := object.Map(secret.Companion, "spec"), object.String(live.Object, "spec", "interval"); interval != fields["interval"] {
		fields["interval"] = interval
		state.setText("interval", interval)
	}
	return standalone.Companion{Manifest: secret.Companion, Baseline: drift.Accept(secret.Companion, live.Unstructured)}, nil
}
