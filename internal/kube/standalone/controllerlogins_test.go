package standalone

import (
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

func TestControllerLogins(t *testing.T) {
	const index, registry = "https://charts.example.com/", "registry.example.com"
	pulls := func(host string) string {
		return `pull-charts {"auths":{"` + host + `":{"password":"hunter2","username":"x-access-token"}}}`
	}
	for name, c := range map[string]struct {
		engine        spec.Engine
		url, password string
		isRegistry    bool
		want          []string
	}{
		"no controller":  {engine: spec.Direct, url: index, password: "hunter2"},
		"no password":    {engine: spec.ArgoCD, url: index},
		"Argo CD, index": {engine: spec.ArgoCD, url: index, password: "hunter2", want: []string{"helm-charts " + index}},
		"Argo CD, a host is closed off": {
			engine: spec.ArgoCD, url: registry, password: "hunter2", isRegistry: true,
			want: []string{"helm-charts " + registry + "/", "oci-charts oci://" + registry + "/"},
		},
		"Argo CD, a path may be an artifact": {
			engine: spec.ArgoCD, url: registry + "/web", password: "hunter2", isRegistry: true,
			want: []string{"helm-charts " + registry + "/web/", "oci-charts oci://" + registry + "/web"},
		},
		"Flux, index": {engine: spec.Flux, url: index, password: "hunter2"},
		"Flux, registry": {
			engine: spec.Flux, url: registry + "/web", password: "hunter2\n", isRegistry: true, want: []string{pulls(registry)},
		},
		"Flux, Docker Hub": {
			engine: spec.Flux, url: "Docker.io/acme", password: "hunter2", isRegistry: true, want: []string{pulls("index.docker.io")},
		},
	} {
		t.Run(name, func(t *testing.T) {
			secret := Secret{
				Name: "charts", Labels: map[string]string{spec.SecretTypeLabel: spec.RepositorySecretType},
				Public: map[string]string{"url": c.url}, Private: map[string]string{"password": c.password},
			}
			if c.isRegistry {
				secret.Public["enableOCI"] = "true"
			}
			var got []string
			for _, login := range WithControllerLogins(secret, c.engine).Logins {
				got = append(got, login.Name+" "+login.Public["url"]+login.Private[corev1.DockerConfigJsonKey])
			}
			if !slices.Equal(got, c.want) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}
