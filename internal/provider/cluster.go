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
	return "Registers a cluster for application sets to deploy to, as a Secret in Argo CD's format. The cluster's " +
		"labels and annotations carry Terraform's values into a set's template. Put this resource in the set's " +
		"`depends_on`, so that a change shows in the same plan."
}

func (clusterKind) attributes() attributeMap {
	return attributeMap{
		"name": requiredText(
			"The cluster's name. The cluster of the provider's `kubernetes` connection is `in-cluster`.",
			check{"name", spec.ValidateName}),
		"server": optionalText(
			"The URL of the cluster's API server. Default: the URL of the entry with this name in the provider's " +
				"`clusters`, and otherwise `" + spec.HomeClusterServer + "`, the home cluster."),
		"labels": optionalTextMap(
			"The cluster's labels, by which a set's `clusters` generator selects it. They override the labels of " +
				"the entry with this name in the provider's `clusters`."),
		"annotations": optionalTextMap(
			"The cluster's annotations, which a set's template can read. They override the annotations of the " +
				"entry with this name in the provider's `clusters`."),
		"config_wo": schema.StringAttribute{
			Optional: true, Sensitive: true, WriteOnly: true,
			MarkdownDescription: "The cluster's credentials, as the `config` JSON of an Argo CD cluster Secret. " +
				"Terraform stores them in neither plan nor state. The provider connects with them unless its own " +
				"`clusters` has an entry with this name or server. It never runs a program that the JSON names.",
			Validators: []validator.String{check{"config", cluster.ValidateConfig}, alsoRequires("server")},
		},
		"config_wo_version": schema.Int64Attribute{
			Optional: true, MarkdownDescription: "Change this number to send a new `config_wo` to the cluster.",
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
