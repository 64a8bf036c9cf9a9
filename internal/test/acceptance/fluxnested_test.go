package acceptance

import "testing"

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
