package acceptance

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestArgoCDRollbackSparesWhatWasAdopted(t *testing.T) {
	needsRealControllers(t)
	w := withArgoCD(t)
	w.deploy(deployment("shop:1"), onArgoCD, "adopt = true")
	w.kubectl("create configmap theirs")
	w.commit(files{"app/objects.yaml": stream(deployment("invalid:1"), configMap("theirs", "1"))})
	w.fails(applyNow, "ConfigMap @NAME@/theirs was there before")
	w.has("configmap/theirs")
}

func TestArgoCDRollbackBringsBackADroppedApplication(t *testing.T) {
	needsRealControllers(t)
	w := withArgoCD(t)
	w.commit(rowChart("shop:1"))
	w.configure(chartSet("argocd", "a", "b"))
	w.apply()
	w.commit(rowChart("invalid:1"))
	w.configure(chartSet("argocd", "a"))
	w.fails(applyNow, "was restored")
	w.has("deployment/b")
}

func TestArgoCDPrunesALeftoverOnlyAfterThePlanNamesIt(t *testing.T) {
	needsRealControllers(t)
	w := withArgoCD(t)
	const off = "sync_policy = { prune = false }"
	w.deploy(stream(configMap("one", "1"), configMap("old", "1")), onArgoCD, off)
	w.deploy(configMap("one", "1"), onArgoCD, off)
	w.has("configmap/old")
	w.planIsEmpty()
	w.says(w.deploy(configMap("one", "2"), onArgoCD), "ConfigMap @NAME@/old")
	w.lacks("configmap/old")
}

func TestArgoCDRootThatManagesItself(t *testing.T) {
	needsRealControllers(t)
	w := withArgoCD(t)
	self := strings.Replace(child("", "app", "project: default", "syncPolicy: {syncOptions: [ApplyOutOfSyncOnly=true]}"), "@NAME@-", "@NAME@", 1)
	w.deploy(stream(self, configMap("one", "1")), onArgoCD)
	w.planIsEmpty()
	w.deploy(configMap("one", "2"), onArgoCD)
	w.has(theApplication, "configmap/one")
}

func TestArgoCDNestedSetWithAnExcludedApplication(t *testing.T) {
	needsRealControllers(t)
	w := withArgoCD(t)
	w.commit(files{"apps/a/a.yaml": configMap("a", "1"), "apps/b/b.yaml": configMap("b", "1")})
	w.deploy(strings.Replace(setManifest(), "      source:", "      project: default\n      source:", 1), onArgoCD, "wait = false")
	w.has("configmap/a", "configmap/b")
	w.planIsEmpty()
	w.configure(application(onArgoCD, `exclude_applications = ["*-b"]`))
	w.apply()
	w.planIsEmpty()
	w.has("configmap/b")
	w.says(w.destroy(), "may delete what it has applied")
	w.lacks("configmap/a")
}

func TestArgoCDSyncsEachSourceAtItsReviewedRevision(t *testing.T) {
	needsRealControllers(t)
	w := withArgoCD(t)
	site := w.handover()
	w.publishTo(site.repository, "1.0.0", webChart("shop:1"))
	w.publishTo(site.registry, "1.0.0", files{"templates/a.yaml": configMap("oci", "1")})
	w.commit(files{"values.yaml": "mode: a", "app/a.yaml": configMap("plain", "1")})
	w.configure(fmt.Sprintf(`resource "gitops_helm_source" "charts" {
  name = "@NAME@-charts"
  engine = "argocd"
  url = %q
  insecure = true
}
`, site.registry.URL) + withSources(fmt.Sprintf(`[{ repo_url = %q, chart = "@NAME@", target_revision = "1.x", helm = { value_files = ["$v/values.yaml"] } },
 { repo_url = "@REPO@", target_revision = "main", ref = "v" }, { repo_url = "@REPO@", target_revision = "main", path = "app" },
 { repo_url = gitops_helm_source.charts.url, chart = "@NAME@", target_revision = "1.0.0", helm = { release_name = "two" } }]`, site.repository.URL), onArgoCD))
	w.apply()
	w.planIsEmpty()
	w.commit(files{"values.yaml": "mode: b"})
	w.publishTo(site.repository, "1.1.0", webChart("shop:2"))
	w.savePlan()
	w.commit(files{"values.yaml": "mode: c"})
	w.applyPlan()
	w.equal(w.get("configmap/settings", ".data.value")+w.get("deployment/web", image), "bshop:2")
}

func TestArgoCDPrunesOnlyWhatThePlanRemoves(t *testing.T) {
	needsRealControllers(t)
	w := withArgoCD(t)
	w.deploy(stream(configMap("one", "1"), configMap("old", "1")), onArgoCD)
	w.kubectlWith(annotated("stranger", `argocd.argoproj.io/tracking-id: "@NAME@:/ConfigMap:@NAME@/stranger"`), "apply", "--filename=-")
	w.says(w.deploy(configMap("one", "2"), onArgoCD), "ConfigMap @NAME@/stranger, which is not in its source")
	w.has("configmap/stranger")
	w.lacks("configmap/old")
}

// Argo CD fails the sync if it notices, and otherwise goes on waiting.
func TestArgoCDWaitsForAHookThatHasGone(t *testing.T) {
	needsRealControllers(t)
	t.Parallel()
	for _, name := range []string{"Unnoticed", "Noticed"} {
		t.Run(name, func(t *testing.T) {
			w := withArgoCD(t)
			w.commit(files{"app/objects.yaml": stream(configMap("one", "1"), argoHook("PreSync", "", job("migrate", "fine", "parallelism: 0")))})
			w.configure(application(onArgoCD))
			run := w.inBackground(t, applyNow)
			w.awaitCreated("namespace/@NAME@")
			w.awaitCreated("job/migrate")
			w.patch("job/migrate", `{"metadata":{"finalizers":null}}`)
			if name == "Unnoticed" {
				// Without its marks, nothing tells Argo CD that it goes.
				w.patch("job/migrate", `{"metadata":{"labels":null,"annotations":null}}`)
			}
			// It looks by itself for as long as it has news to record.
			var seen string
			var since time.Time
			w.waitUntil("Argo CD has come to rest", func() bool {
				if now := w.get(theApplication, ".metadata.resourceVersion"); now != seen {
					seen, since = now, time.Now()
				}
				return time.Since(since) > 5*time.Second
			})
			w.delete("job/migrate")
			deleted := time.Now()
			run.until("the hook runs again", func() bool { return w.names("jobs") != "" })
			if took := time.Since(deleted); took > time.Minute {
				t.Errorf("the hook ran again only after %s", took)
			}
			w.patch("job/migrate", `{"spec":{"parallelism":1}}`)
			run.succeeds()
			note := "was stuck (waiting for completion of hook batch/Job/migrate), and was terminated and started again"
			// Other tests' work can still make it look.
			if name == "Noticed" || strings.Contains(run.output.String(), "lost") {
				note = "batch/Job/migrate is missing, it might have been deleted), and was started again"
			}
			w.says(run.output.String(), note)
			w.has("configmap/one")
		})
	}
}

// A queue such as Kueue keeps a Job suspended until there is room.
func TestArgoCDWaitsForASuspendedHook(t *testing.T) {
	needsRealControllers(t)
	w := withArgoCD(t)
	w.commit(files{"app/objects.yaml": stream(configMap("one", "1"), argoHook("PreSync", "", job("migrate", "fine", "suspend: true")))})
	w.configure(application(onArgoCD, keep, `timeouts = { create = "50s" }`))
	w.neverSays(w.fails(applyNow, "timed out", "waiting for completion of hook batch/Job/migrate"), "started again")
	w.patch("job/migrate", `{"spec":{"suspend":false}}`)
	w.awaitField(theApplication, ".status.operationState.phase", "Succeeded")
	w.has("configmap/one")
}
