package acceptance

import (
	"fmt"
	"path/filepath"
	"testing"
)

func TestFluxNestedKustomization(t *testing.T) {
	needsRealControllers(t)
	w := withFlux(t)
	// Neither object is due for an hour.
	const child = `apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata: {name: "@NAME@-child", namespace: flux-system}
spec: {interval: 1h, url: "@REPO@", ref: {branch: main}}
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: "@NAME@-child", namespace: flux-system}
spec:
  interval: 1h
  path: ./child
  prune: true
  targetNamespace: "@NAME@"
  sourceRef: {kind: GitRepository, name: "@NAME@-child"}
`
	w.commit(files{"child/objects.yaml": configMap("one", "1")})
	w.deploy(child, onFlux)
	w.equal(w.get("configmap/one", ".data.value"), "1")

	w.commit(files{"child/objects.yaml": configMap("one", "2")})
	w.says(w.savePlan(), `~ "@NAME@/@NAME@-child.flux-system.ks: ConfigMap @NAME@/one"`)
	w.applyPlan()
	w.equal(w.get("configmap/one", ".data.value"), "2")

	w.delete("configmap/one")
	w.equal(w.plan().drift(), "ConfigMap @NAME@/one was deleted")
	w.applyPlan()
	w.has("configmap/one")
	w.planIsEmpty()
}

// fluxChild applies the directory child, with the variables of a Secret.
func fluxChild(variables, password string) string {
	return stream(secret(variables, "stringData: {PASSWORD: "+password+"}"), `apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata: {name: child}
spec: {interval: 1h, url: "@REPO@", ref: {branch: main}, suspend: true}
`, `apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: child}
spec:
  interval: 1h
  path: ./child
  prune: true
  suspend: true
  targetNamespace: "@NAME@"
  sourceRef: {kind: GitRepository, name: child}
  postBuild: {substituteFrom: [{kind: Secret, name: `+variables+`}]}
`)
}

// The child is suspended, so that the applies wait for no controller.
func TestFluxObjectsUnderOtherEngines(t *testing.T) {
	t.Parallel()
	for _, engine := range []string{"direct", "argocd"} {
		t.Run(engine, func(t *testing.T) {
			w := withFlux(t)
			runAgainst(t, sharedSite.argoCD)
			const nested = "@NAME@/child.@NAME@.ks: ConfigMap @NAME@/one"
			expanding := []string{`engine = "` + engine + `"`, `nested = "expand"`}
			w.commit(files{"child/objects.yaml": stream(configMap("one", "${PASSWORD}"), secret("two", "stringData: {a: hunter0}"))})
			w.neverSays(w.deploy(fluxChild("old", "hunter1"), expanding...), "hunter")
			w.says(w.state().keys(), nested)
			w.lacks("configmap/one")
			w.planIsEmpty()

			w.commit(files{"app/objects.yaml": fluxChild("new", "hunter1")})
			w.neverSays(w.plan().changed(), nested)
			w.commit(files{"app/objects.yaml": fluxChild("new", "hunter2")})
			plan := w.plan()
			w.says(plan.changed(), "~"+nested)
			w.neverSays(plan.json, "hunter")
		})
	}
}

func TestRenderFindsTheClustersOfFlux(t *testing.T) {
	w := parallel(t)
	example, err := filepath.Abs("../../../examples/flux-repository")
	w.must(err)
	w.configure(fmt.Sprintf(`data "gitops_render" "fleet" {
  name    = "fleet"
  sources = [{ repo_url = %q, path = "." }]
}
output "keys" { value = keys(data.gitops_render.fleet.rendered) }`, example))
	w.says(w.apply(),
		"fleet/production/apps.flux-system.ks/shop.shop.hr@production: Deployment.apps shop/shop",
		"fleet/staging/apps.flux-system.ks/shop.shop.hr@staging: Deployment.apps shop/shop")
}

func TestRenderFindsEachClusterOnce(t *testing.T) {
	w := parallel(t)
	w.connection = "null"
	kustomization := func(name, path string) string {
		return "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\n" +
			"metadata: {name: " + name + ", namespace: flux-system}\n" +
			"spec: {path: " + path + ", prune: true, sourceRef: {kind: GitRepository, name: flux-system}}\n"
	}
	w.commit(files{
		"clusters/prod/addons.yaml": kustomization("addons", "clusters/addons"),
		"clusters/addons/apps.yaml": kustomization("apps", "apps"),
		"apps/a.yaml":               configMap("a", "1"),
	})
	w.configure(`
data "gitops_render" "fleet" {
  name    = "fleet"
  sources = [{ repo_url = "@REPO@", path = "." }]
}
output "all" { value = join(",", data.gitops_render.fleet.applications) }`)
	const addons = "fleet/prod/addons.flux-system.ks"
	w.says(w.apply(), `"fleet,fleet/prod,`+addons+","+addons+`/apps.flux-system.ks"`)
}
