package acceptance

import (
	"fmt"
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/chartserver"
)

// guardedPassword is written as Bitnami's are: an upgrade that does not find it fails.
var guardedPassword = secret("login", `data:
  {{- $old := lookup "v1" "Secret" .Release.Namespace "login" }}
  {{- if and .Release.IsUpgrade (not $old) }}{{ fail "give the current password" }}{{ end }}
  password: {{ if $old }}{{ $old.data.password }}{{ else }}{{ randAlphaNum 20 | b64enc }}{{ end }}`)

const seenByChart = `apiVersion: v1
kind: ConfigMap
metadata: {name: seen}
data:
  value: '{{ .Release.IsUpgrade }} {{ .Capabilities.APIVersions.Has "policy/v1beta1" }} {{ .Values.hash }}'
`

func TestConfiguredChartRendersAsUnderHelm(t *testing.T) {
	w := parallel(t)
	w.commit(files{
		"app/Chart.yaml":           chartFile,
		"app/templates/login.yaml": guardedPassword,
		"app/templates/seen.yaml":  seenByChart,
		"app/templates/web.yaml":   deployment("unpullable:1"),
		"app/templates/hooks.yaml": hook("post-install", "0", "", job("seed", "fine")) +
			"\n---\n{{ if .Release.IsUpgrade }}\n" + hook("pre-upgrade", "0", "", job("migrate", "fine")) + "\n{{ end }}",
	})
	sources := `[{ repo_url = "@REPO@", path = "app", helm = { parameters = { hash = "$2a$$b-$ARGOCD_APP_NAME" } } }]`
	w.configure(withSources(sources, "wait = false"))
	w.apply()
	w.equal(w.ran(), "seed")
	password := w.secretValue("login", "password")

	w.delete("configmap/seen")
	w.apply()
	w.equal(w.ran(), "")
	w.equal(w.get("configmap/seen", ".data.value"), "false false $2a$$b-@NAME@")

	w.commit(files{"app/templates/web.yaml": deployment("unpullable:2")})
	w.neverSays(w.apply(), "Helm would refuse")
	w.equal(w.ran(), "migrate")
	w.equal(w.get("configmap/seen", ".data.value"), "true false $2a$$b-@NAME@")
	w.equal(w.secretValue("login", "password"), password)
	w.planIsEmpty()

	w.configure(withSources(sources, "wait = false", `rotate_generated = "1"`))
	w.apply()
	w.neverSays(w.secretValue("login", "password"), password)

	w.commit(files{"app/templates/login.yaml": strings.ReplaceAll(guardedPassword, "login", "renamed")})
	w.fails("plan", "replaces the Secret @NAME@/login by @NAME@/renamed", "give the current password")
}

func TestOnlyConfiguredChartsRenderAsUnderHelm(t *testing.T) {
	w := parallel(t)
	w.commit(files{"app/Chart.yaml": chartFile, "app/templates/seen.yaml": seenByChart})
	w.configure(`
		resource "gitops_application_set" "test" {
			name       = "@NAME@"
			generators = [{ list = { elements = [{ hash = "$2a$b" }] } }]
			template = {
				name = "@NAME@-set", destination = { namespace = "@NAME@" }
				sources = [{ repo_url = "@REPO@", path = "app", helm = { parameters = { hash = "$x{{ .hash }}" } } }]
			}
		}
		resource "gitops_application" "manifest" {
			manifest = yamlencode({
				apiVersion = "argoproj.io/v1alpha1", kind = "Application", metadata = { name = "@NAME@-manifest" }
				spec = {
					destination = { name = "in-cluster", namespace = "@NAME@-manifest" }
					source      = { repoURL = "@REPO@", path = "app", helm = { parameters = [{ name = "hash", value = "$$a-$b-c" }] } }
				}
			})
		}`)
	w.says(strings.ReplaceAll(w.terraform("plan"), `"`, ""), "value = false false $x$2a$b", "value = false true $a--c")
}

func TestArgoCDKeepsTheDollarsOfASet(t *testing.T) {
	w := withArgoCD(t)
	w.commit(files{"app/Chart.yaml": chartFile, "app/templates/seen.yaml": configMap("seen", "{{ .Values.hash }}")})
	w.configure(`
		resource "gitops_application_set" "test" {
			name       = "@NAME@"
			engine     = "argocd"
			generators = [{ list = { elements = [{ hash = "$2a$$b" }] } }]
			template = {
				name = "@NAME@-one", destination = { namespace = "@NAME@" }
				sources = [{ repo_url = "@REPO@", path = "app", helm = { parameters = { hash = "$x{{ .hash }}-$ARGOCD_APP_NAME" } } }]
			}
		}`)
	w.apply()
	w.equal(w.get("configmap/seen", ".data.value"), "$x$2a$$b-@NAME@-one")
}

// ownRepository starts a repository that the controllers reach. With a shared one, another test's Helm source for
// the same URL could come between a plan and its apply.
func ownRepository(t *testing.T) *chartserver.Server {
	t.Helper()
	options := chartserver.Options{Anonymous: true, Address: realControllers.Address}
	return startCharts(t, chartserver.StartRepository, options)
}

func TestFluxUpgradeIsPlannedAsOne(t *testing.T) {
	needsRealControllers(t)
	w := withFlux(t)
	server := ownRepository(t)
	for i, want := range []string{"false", "true"} {
		version := fmt.Sprintf("1.%d.0", i)
		w.publishTo(server, version, files{
			"templates/login.yaml": guardedPassword,
			"templates/seen.yaml":  configMap("seen", "{{ .Release.IsUpgrade }} {{ .Chart.Version }}"),
		})
		fluxRelease(w, server, version)
		w.apply()
		w.equal(w.get("configmap/seen", ".data.value"), want+" "+version)
		w.planIsEmpty()
	}
}

func TestFluxHealIsPlannedAsAnUpgrade(t *testing.T) {
	needsRealControllers(t)
	w := withFlux(t)
	server := ownRepository(t)
	w.publishTo(server, "1.0.0", files{
		"templates/settings.yaml": configMap("settings", "1"),
		"templates/migrate.yaml":  "{{ if .Release.IsUpgrade }}\n" + configMap("migrated", "yes") + "\n{{ end }}",
	})
	fluxRelease(w, server, "1.0.0")
	w.apply()
	w.delete("configmap/settings")
	w.says(w.apply(), "ConfigMap @NAME@/migrated")
	w.equal(w.get("configmap/migrated", ".data.value"), "yes")
	w.planIsEmpty()
}
