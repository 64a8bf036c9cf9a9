package provider

import (
	"cmp"
	"context"
	"maps"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/standalone"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source"
)

// The plan lends a Helm source's login to every chart and artifact at or below its URL. Each controller
// needs that login in further forms before it does the same.

// withControllerLogins adds those forms to a repository Secret. It returns any other Secret as it is.
func withControllerLogins(secret standalone.Secret, engine spec.Engine) standalone.Secret {
	if secret.Labels[spec.SecretTypeLabel] != spec.RepositorySecretType || !engine.Delegates() {
		return secret
	}
	secret.Public = maps.Clone(secret.Public)
	hasPassword := secret.Private["password"] != ""
	if hasPassword {
		// Neither controller sends a password without a user.
		secret.Public["username"] = cmp.Or(secret.Public["username"], source.TokenUsername)
	}
	isRegistry := secret.Public["enableOCI"] != ""
	hasSettingsToLend := hasPassword || secret.Public["insecureOCIForceHttp"] != ""
	switch {
	case engine == spec.ArgoCD && hasSettingsToLend:
		secret.Logins = credentialTemplates(secret, isRegistry)
	case engine == spec.Flux && isRegistry && hasPassword:
		pull := pullSecret(secret)
		secret.Public[spec.PullSecretKey] = pull.Name
		secret.Logins = []standalone.Secret{pull}
	}
	return secret
}

// loginOf starts a further Secret of a Helm source. Its name starts otherwise than that of any source's own Secret.
func loginOf(secret standalone.Secret, prefix string) standalone.Secret {
	return standalone.Secret{
		Owner: secret.Owner, Path: secret.Path, Namespace: secret.Namespace, Name: prefix + "-" + secret.Name,
		Version: secret.Version, InState: secret.InState,
	}
}

// credentialTemplates returns Argo CD's repo-creds. A repository Secret serves only its very URL.
func credentialTemplates(secret standalone.Secret, isRegistry bool) []standalone.Secret {
	template := func(repositoryType, prefix string) standalone.Secret {
		login := loginOf(secret, repositoryType)
		login.Labels = map[string]string{spec.SecretTypeLabel: spec.CredentialsSecretType}
		login.Public = map[string]string{"type": repositoryType, "url": prefix}
		login.Private = secret.Private
		for _, key := range []string{"username", "insecureOCIForceHttp"} {
			if value := secret.Public[key]; value != "" {
				login.Public[key] = value
			}
		}
		return login
	}
	url := strings.TrimRight(secret.Public["url"], "/")
	// Argo CD compares plain prefixes. Without the slash, example.com would cover example.com.example.net.
	charts := template("helm", url+"/")
	if !isRegistry {
		return []standalone.Secret{charts}
	}
	charts.Public["enableOCI"] = "true"
	// A URL with a path may itself be an artifact, and its host is already closed off.
	if !strings.Contains(url, "/") {
		url += "/"
	}
	return []standalone.Secret{charts, template("oci", spec.OCIScheme+url)}
}

// pullSecret returns the only form of a login that an OCIRepository reads.
func pullSecret(secret standalone.Secret) standalone.Secret {
	host, _, _ := strings.Cut(strings.ToLower(secret.Public["url"]), "/")
	if host == "docker.io" {
		host = "index.docker.io" // Flux looks the login up under this name
	}
	auths := map[string]map[string]string{
		host: {"username": secret.Public["username"], "password": strings.TrimRight(secret.Private["password"], "\r\n")},
	}
	login := loginOf(secret, "pull")
	login.Type = corev1.SecretTypeDockerConfigJson
	login.Private = map[string]string{corev1.DockerConfigJsonKey: object.Canonical(map[string]any{"auths": auths})}
	return login
}

// resumeImport returns the memory of an imported Secret and of its logins.
func resumeImport(
	ctx context.Context, clusters *cluster.Fleet, secret standalone.Secret, engine spec.Engine,
	live *unstructured.Unstructured,
) (memory standalone.Memory, err error) {
	// The password decides which logins there are, and state does not have it.
	secret.Private = map[string]string{"password": spec.SecretValue(live, "password")}
	if secret.Private["password"] == "" {
		secret.Private = nil
	}
	secret = withControllerLogins(secret, engine)
	memory = standalone.Resume(secret, live)
	client, err := clusters.Client(ctx, cluster.Home)
	if err == nil {
		memory.Logins, err = standalone.ResumeLogins(ctx, client, secret)
	}
	return memory, err
}
