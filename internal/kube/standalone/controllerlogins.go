package standalone

import (
	"cmp"
	"maps"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

// The plan lends a Helm source's login to every chart and artifact at or below its URL. Each controller
// needs that login in further forms before it does the same.

// WithControllerLogins adds those forms to a repository Secret. It returns any other Secret as it is.
func WithControllerLogins(secret Secret, engine spec.Engine) Secret {
	if secret.Labels[spec.SecretTypeLabel] != spec.RepositorySecretType || !engine.Delegates() {
		return secret
	}
	secret.Public = maps.Clone(secret.Public)
	hasPassword := secret.Private["password"] != ""
	if hasPassword {
		// Neither controller sends a password without a user.
		secret.Public["username"] = cmp.Or(secret.Public["username"], spec.TokenUsername)
	}
	isRegistry := secret.Public["enableOCI"] != ""
	hasSettingsToLend := hasPassword || secret.Public["insecureOCIForceHttp"] != ""
	switch {
	case engine == spec.ArgoCD && hasSettingsToLend:
		secret.Logins = credentialTemplates(secret, isRegistry)
	case engine == spec.Flux && isRegistry && hasPassword:
		pull := pullSecret(secret)
		secret.Public[spec.PullSecretKey] = pull.Name
		secret.Logins = []Secret{pull}
	}
	return secret
}

// loginOf starts a further Secret of a Helm source. Its name starts otherwise than that of any source's own Secret.
func loginOf(secret Secret, prefix string) Secret {
	return Secret{
		Owner: secret.Owner, Path: secret.Path, Namespace: secret.Namespace, Name: prefix + "-" + secret.Name,
		Version: secret.Version, InState: secret.InState,
	}
}

// credentialTemplates returns Argo CD's repo-creds. A repository Secret serves only its very URL.
func credentialTemplates(secret Secret, isRegistry bool) []Secret {
	template := func(repositoryType, prefix string) Secret {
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
		return []Secret{charts}
	}
	charts.Public["enableOCI"] = "true"
	// A URL with a path may itself be an artifact, and its host is already closed off.
	if !strings.Contains(url, "/") {
		url += "/"
	}
	return []Secret{charts, template("oci", spec.OCIScheme+url)}
}

// pullSecret returns the only form of a login that an OCIRepository reads.
func pullSecret(secret Secret) Secret {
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
