package provider

import (
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/drift"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/handover/flux"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/control"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/standalone"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// Under Flux, a Helm source has a HelmRepository as the companion of its Secret.

// withHelmRepository adds the HelmRepository to a Helm source's Secret, if its engine is Flux.
func withHelmRepository(secret standalone.Secret, values attributes) standalone.Secret {
	if spec.EngineNamed(values.text("engine")) != spec.Flux {
		return secret
	}
	// Flux reads the login under the same keys as Argo CD, so one Secret serves both Flux and the plan.
	secret.Public[spec.HelmRepositoryKey] = secret.Path
	if certificate := values.text("ca_certificate"); certificate != "" {
		secret.Public[spec.FluxCAKey] = certificate
	}
	repository := spec.RepositoryFromSecret(secret.Object())
	secret.Companion = flux.NewHelmRepository(repository, secret.Path, secret.Public["url"], values.text("interval"))
	object.Map(secret.Companion, "metadata")["namespace"] = secret.Namespace
	return secret
}

// checkHelmRepository refuses a HelmRepository that Flux could not serve. A Secret without one passes.
func checkHelmRepository(ctx context.Context, run *plan.Run, secret standalone.Secret) error {
	if secret.Companion == nil {
		return nil
	}
	if secret.Public["insecure"] != "" {
		return hint.With(errors.New("insecure cannot be handed to Flux, which always checks a certificate"),
			"Give ca_certificate in its place.")
	}
	if err := run.CheckKind(ctx, spec.Flux, spec.HelmRepository); !plan.IsPending(err) {
		return err
	}
	return nil
}

// importHelmRepository takes up the HelmRepository of an imported Secret, if it has one, and puts its interval into
// state.
func importHelmRepository(
	ctx context.Context, clusters *cluster.Fleet, secret standalone.Secret, state attributes,
) (standalone.Companion, error) {
	if secret.Companion == nil {
		return standalone.Companion{}, nil
	}
	client, err := clusters.Client(ctx, cluster.Home)
	if err != nil {
		return standalone.Companion{}, err
	}
	live, err := control.Find(ctx, client, &unstructured.Unstructured{Object: secret.Companion})
	if live == nil {
		return standalone.Companion{}, err
	}
	wanted := object.Map(secret.Companion, "spec")
	if interval := object.String(live.Object, "spec", "interval"); interval != wanted["interval"] {
		wanted["interval"] = interval
		state.setText("interval", interval)
	}
	baseline := drift.Accept(secret.Companion, live.Unstructured)
	return standalone.Companion{Manifest: secret.Companion, Baseline: baseline}, nil
}
