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
	return "A Helm repository or an OCI registry and its login, stored as Argo CD's repository Secret, and under " +
		"`flux` also as a HelmRepository. Under a controller, further Secrets have the login in the forms that it " +
		"needs for the URLs below and for artifacts. Applying it checks that the repository answers. " +
		"An application that refers to its `url` can use it in the first plan."
}

func (helmSourceKind) attributes() attributeMap {
	return attributeMap{
		"name": requiredText("The source's name.", check{"name", spec.ValidateName}),
		"url": requiredText("`https://…`, `http://…` or `oci://…`. The login also serves the URLs below it.",
			check{"URL", validateSourceURL}),
		"username": optionalText("The user for basic authentication."),
		"password": schema.StringAttribute{
			Optional: true, Sensitive: true, MarkdownDescription: "The password or token. It is kept in state.",
			Validators: []validator.String{conflictsWith("password_wo")},
		},
		"password_wo": schema.StringAttribute{
			Optional: true, Sensitive: true, WriteOnly: true, MarkdownDescription: "The same, in neither plan nor state.",
		},
		"password_wo_version": schema.Int64Attribute{
			Optional: true, MarkdownDescription: "Change this to send a new `password_wo`.",
		},
		"ca_certificate": optionalText("The PEM certificate of an authority to trust, besides the system's."),
		"insecure":       optionalFlag("Do not check the server's certificate. Default: `false`."),
		"plain_http":     optionalFlag("Reach a registry without TLS. Default: `false`."),
		"interval": optionalText(
			"How often Flux fetches the index. No apply waits for that, and other engines have no interval. "+
				"Default: `10m`.", durationCheck),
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

const ociScheme = "oci://"

func (helmSourceKind) secret(_ *plan.Run, values attributes) standalone.Secret {
	secret := values.secret("repo", spec.RepositorySecretType, "password_wo_version")
	// Argo CD wants a registry's URL without its scheme.
	url := strings.TrimPrefix(values.text("url"), ociScheme)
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
		repository.URL = ociScheme + repository.URL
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
