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
	w.createNamespace("@NAME@")
	theirs := strings.Replace(child("theirs", "more", "project: default", "syncPolicy: {automated: {}}"), "@NAME@-theirs", "@NAME@", 1)
	w.kubectlWith(theirs, "apply", "--namespace=argocd", "--filename=-")
	w.awaitField(theApplication, ".status.operationState.phase", "Succeeded")
	w.patch(theApplication, `{"spec":{"syncPolicy":null}}`)

	w.configure(application(onArgoCD, "adopt = true", "sync_policy = { automated = true }"))
	w.namesTheStray(w.savePlan())

	// The provider's own sync spares it.
	w.configure(application(onArgoCD, "adopt = true"))
	w.neverSays(w.savePlan(), deletesMore)
	w.says(w.applyPlan(), "ConfigMap @NAME@/stray, which is not in its source")
	w.has("configmap/stray")

	w.namesTheStray(w.savePlan("-destroy"))
	w.applyPlan()
	w.lacks("configmap/stray")
	w.has("configmap/protected")
}

func TestFluxPlanNamesWhatItDeletesUnseen(t *testing.T) {
	w := withFlux(t)
	w.withStrays("kustomize.toolkit.fluxcd.io/prune: disabled")
	w.configure(application(onFlux))
	w.apply()
	w.neverSays(w.savePlan("-destroy"), deletesMore)

	w.patch("gitrepository/@NAME@ --namespace=flux-system", `{"spec":{"ignore":null}}`)
	// New files at the same commit do not wake the Kustomization.
	w.awaitField("gitrepository/@NAME@ --namespace=flux-system", ".status.observedGeneration", "2")
	w.patch(theKustomization, `{"spec":{"path":"more"}}`)
	w.waitUntil("Flux has applied the other directory", func() bool {
		return strings.Contains(w.get(theKustomization, ".status.inventory"), "_stray_")
	})
	w.namesTheStray(w.savePlan("-destroy"))
	w.commit(files{"chart/Chart.yaml": chartFile, "chart/templates/a.yaml": configMap("charted", "1")})
	w.configure(strings.Replace(application(onFlux), `"app"`, `"chart"`, 1))
	w.namesTheStray(w.savePlan())
	w.configure(application(onFlux))
	w.namesTheStray(w.savePlan())
	w.applyPlan()
	w.lacks("configmap/stray")
	w.has("configmap/protected")
}
