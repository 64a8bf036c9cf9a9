package provider

import (
	"context"
	"errors"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/standalone"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan/pin"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source/chart"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// helmSourceKind is gitops_helm_source.
type helmSourceKind struct{}

func (helmSourceKind) typeName() string { return "_helm_source" }

func (helmSourceKind) description() string {
	return "Stores a Helm repository or an OCI registry, with its login, in the cluster as a Secret in Argo CD's " +
		"format. Under the `flux` engine it also creates a HelmRepository. Under `argocd` and `flux`, further " +
		"Secrets give the controller the login for the URLs below `url` and for OCI artifacts. The apply checks " +
		"that the repository answers. An application that refers to this resource's `url` can use the login in its " +
		"first plan."
}

func (helmSourceKind) attributes() attributeMap {
	return attributeMap{
		"name": requiredText(
			"A name for the repository or registry, from which the name of its Secret is made.",
			check{"name", spec.ValidateName}),
		"url": requiredText(
			"The URL of the repository or registry: `https://…`, `http://…` or `oci://…`. The login is also used "+
				"for the URLs below this URL.",
			check{"URL", validateSourceURL}),
		"username": optionalText("The user for basic authentication."),
		"password": schema.StringAttribute{
			Optional: true, Sensitive: true,
			MarkdownDescription: "The password or token. Terraform stores it in state; `password_wo` avoids that.",
			Validators:          []validator.String{conflictsWith("password_wo")},
		},
		"password_wo": schema.StringAttribute{
			Optional: true, Sensitive: true, WriteOnly: true,
			MarkdownDescription: "The password or token, as a write-only value that Terraform stores in neither " +
				"plan nor state.",
		},
		"password_wo_version": schema.Int64Attribute{
			Optional: true, MarkdownDescription: "Change this number to send a new `password_wo` to the cluster.",
		},
		"ca_certificate": optionalText(
			"The PEM certificate of a certificate authority to trust, in addition to the system's."),
		"insecure":   optionalFlag("Do not check the server's certificate. Default: `false`."),
		"plain_http": optionalFlag("Connect to the OCI registry without TLS. Default: `false`."),
		"interval": optionalText(
			"How often Flux fetches the repository's index. An apply does not wait for this interval, and only the "+
				"`flux` engine uses it. Default: `10m`.", durationCheck),
		"timeouts": timeoutsAttribute(),
	}
}

func validateSourceURL(url string) error {
	if source.Redact(url) != url {
		return hint.With(errors.New("the URL has a login or a query"),
			"It is shown in the plan. Use username and password_wo.")
	}
	return chart.ValidateURL(url)
}

func (helmSourceKind) secret(_ *plan.Run, values attributes) standalone.Secret {
	secret := values.secret("repo", spec.RepositorySecretType, "password_wo_version")
	// Argo CD wants a registry's URL without its scheme.
	url := strings.TrimPrefix(values.text("url"), spec.OCIScheme)
	secret.Public["type"], secret.Public["url"] = "helm", url
	for key, isSet := range map[string]bool{
		"enableOCI":            !strings.Contains(url, "://"),
		"insecure":             values.flag("insecure"),
		"insecureOCIForceHttp": values.flag("plain_http"),
	} {
		if isSet {
			secret.Public[key] = "true"
		}
	}
	for key, name := range map[string]string{"username": "username", spec.CACertificateKey: "ca_certificate"} {
		if text := values.text(name); text != "" {
			secret.Public[key] = text
		}
	}
	if password := values.text("password") + values.text("password_wo"); password != "" {
		secret.Private["password"] = password
		secret.InState = values.text("password") != ""
	}
	return withHelmRepository(secret, values)
}

func (helmSourceKind) imported(state attributes, live *unstructured.Unstructured) {
	repository := pin.CredentialOf(live)
	if !strings.Contains(repository.URL, "://") {
		repository.URL = spec.OCIScheme + repository.URL
	}
	texts := map[string]string{
		"url": repository.URL, "username": repository.Username, "ca_certificate": repository.CACertificate,
	}
	for name, text := range texts {
		if text != "" {
			state.setText(name, text)
		}
	}
	for name, isSet := range map[string]bool{"insecure": repository.Insecure, "plain_http": repository.PlainHTTP} {
		if isSet {
			state[name] = tftypes.NewValue(tftypes.Bool, true)
		}
	}
}

func (helmSourceKind) verify(ctx context.Context, run *plan.Run, secret standalone.Secret) error {
	return run.CheckRepository(ctx, secret.Object())
}
