package provider

import (
	"cmp"
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/standalone"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
)

// clusterKind is gitops_cluster.
type clusterKind struct{}

func (clusterKind) typeName() string { return "_cluster" }

func (clusterKind) description() string {
	return "A cluster as generators see it, stored as Argo CD's cluster Secret. " +
		"Its labels and annotations carry Terraform's outputs into templates. " +
		"A set that has it in `depends_on` sees a change to it in the same plan."
}

func (clusterKind) attributes() attributeMap {
	return attributeMap{
		"name": requiredText("The cluster's name. The home cluster is `in-cluster`.",
			check{"name", spec.ValidateName}),
		"server": optionalText(
			"The URL of its API server. Default: that of the provider's cluster of this name, and otherwise `" +
				spec.HomeClusterServer + "`, the home cluster."),
		"labels": optionalTextMap(
			"Labels, which generators select by. They lie over those of the provider's cluster of this name."),
		"annotations": optionalTextMap("Annotations, likewise."),
		"config_wo": schema.StringAttribute{
			Optional: true, Sensitive: true, WriteOnly: true,
			MarkdownDescription: "Argo CD's JSON with the credentials, in neither plan nor state. " +
				"The provider connects with it unless its own `clusters` has this name or server. " +
				"It never runs a program that this names.",
			Validators: []validator.String{check{"config", cluster.ValidateConfig}, alsoRequires("server")},
		},
		"config_wo_version": schema.Int64Attribute{
			Optional: true, MarkdownDescription: "Change this to send a new `config_wo`.",
		},
	}
}

func (clusterKind) secret(run *plan.Run, values attributes) standalone.Secret {
	secret := values.secret("cluster", spec.ClusterSecretType, "config_wo_version")
	server := spec.HomeClusterServer
	for _, configured := range run.Clusters.Configured() {
		if configured.Name == secret.Path {
			server = configured.Server
		}
	}
	secret.Public["server"] = cmp.Or(values.text("server"), server)
	if config := values.text("config_wo"); config != "" {
		secret.Private["config"] = config
	}
	return secret
}

func (clusterKind) imported(state attributes, live *unstructured.Unstructured) {
	registration, _ := cluster.RegistrationOf(live)
	delete(registration.Labels, spec.SecretTypeLabel)
	if !registration.IsHome() {
		state.setText("server", registration.Server)
	}
	metadata := map[string]map[string]string{"labels": registration.Labels, "annotations": registration.Annotations}
	for name, values := range metadata {
		if len(values) > 0 {
			state.setTextMap(name, values)
		}
	}
}

func (clusterKind) verify(context.Context, *plan.Run, standalone.Secret) error { return nil }
