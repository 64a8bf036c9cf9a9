package acceptance

import (
	"strings"
	"testing"
)

const deletesMore = "The controller will delete more than the plan shows"

// withStrays commits the directory app, and another with two more objects.
func (w *workspace) withStrays(protection string) {
	w.commit(files{"app/objects.yaml": configMap("one", "1"), "more/objects.yaml": stream(configMap("one", "1"), configMap("stray", "1"), annotated("protected", protection))})
}

func (w *workspace) namesTheStray(output string) {
	w.t.Helper()
	w.says(output, deletesMore, "ConfigMap @NAME@/stray is not in rendered")
	w.neverSays(output, "@NAME@/protected is not", "@NAME@/one is not")
}

func TestArgoCDPlanNamesWhatItDeletesUnseen(t *testing.T) {
	w := withArgoCD(t)
	w.withStrays(`argocd.argoproj.io/sync-options: "Prune=false,Delete=false"`)
	// Someone else has made the Application, from another directory.
	w.kubectl("create namespace @NAME@")
	theirs := strings.Replace(child("theirs", "more", "project: default", "syncPolicy: {automated: {}}"), "@NAME@-theirs", "@NAME@", 1)
	w.kubectlWith(theirs, "apply", "--namespace=argocd", "--filename=-")
	w.await(theApplication + " --for=jsonpath={.status.operationState.phase}=Succeeded")
	w.kubectl("patch "+theApplication+" --type=merge --patch", `{"spec":{"syncPolicy":null}}`)

	w.configure(application(onArgoCD, "adopt = true", "sync_policy = { automated = true }"))
	w.namesTheStray(w.plan().output)

	// The provider's own sync spares it.
	w.configure(application(onArgoCD, "adopt = true"))
	w.neverSays(w.plan().output, deletesMore)
	w.says(w.applyPlan(), "ConfigMap @NAME@/stray, which is not in its source")
	w.has("configmap/stray")

	w.namesTheStray(w.plan("-destroy").output)
	w.applyPlan()
	w.lacks("configmap/stray")
	w.has("configmap/protected")
}

func TestFluxPlanNamesWhatItDeletesUnseen(t *testing.T) {
	w := withFlux(t)
	w.withStrays("kustomize.toolkit.fluxcd.io/prune: disabled")
	w.configure(application(onFlux))
	w.apply()
	w.neverSays(w.plan("-destroy").output, deletesMore)

	w.kubectl("patch gitrepository/@NAME@ --namespace=flux-system --type=merge --patch", `{"spec":{"ignore":null}}`)
	// New files at the same commit do not wake the Kustomization.
	w.await("gitrepository/@NAME@ --namespace=flux-system --for=jsonpath={.status.observedGeneration}=2")
	w.kubectl("patch "+theKustomization+" --type=merge --patch", `{"spec":{"path":"more"}}`)
	w.waitUntil("Flux has applied the other directory", func() bool {
		return strings.Contains(w.get(theKustomization, ".status.inventory"), "_stray_")
	})
	w.namesTheStray(w.plan("-destroy").output)
	w.commit(files{"chart/Chart.yaml": chartFile, "chart/templates/a.yaml": configMap("charted", "1")})
	w.configure(strings.Replace(application(onFlux), `"app"`, `"chart"`, 1))
	w.namesTheStray(w.plan().output)
	w.configure(application(onFlux))
	w.namesTheStray(w.plan().output)
	w.applyPlan()
	w.lacks("configmap/stray")
	w.has("configmap/protected")
}
