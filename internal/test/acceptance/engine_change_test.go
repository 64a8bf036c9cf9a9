package acceptance

import (
	"strings"
	"testing"
)

// Flux cannot give its workloads back, so the replacement of its failed create cannot resume that.
func TestFailedFluxCreateIsReplacedUnderAnotherEngine(t *testing.T) {
	w := withFlux(t)
	const settings = `control_namespace = "flux-system"` + "\n" + `on_failure = "keep"`
	w.commit(files{"app/objects.yaml": stream(configMap("one", "1"), deployment("invalid:1"))})
	w.configure(application(settings, onFlux))
	w.fails(applyNow, "InvalidImageName", "What was applied stays")
	w.has(theKustomization)

	w.deploy(stream(configMap("one", "2"), deployment("shop:1")), settings, `engine = "direct"`)
	w.lacks(theKustomization)
	w.equal(w.get("configmap/one", ".data.value")+" "+w.get("deployment/web", image), "2 shop:1")
	w.planIsEmpty()
}

// The release fails after Flux has taken the ConfigMap, and before the provider has seen that.
func TestFailedFluxCreateKeepsWhatItHasAdopted(t *testing.T) {
	w := withFlux(t)
	const settings = `control_namespace = "flux-system"` + "\nadopt = true"
	w.kubectl("create namespace @NAME@")
	w.kubectl("create configmap precious --from-literal=value=1")
	uid := w.uid("configmap/precious")
	homeless := strings.Replace(configMap("refused", "1"), "{name:", `{namespace: "@NAME@-missing", name:`, 1)
	w.commit(files{"app/Chart.yaml": chartFile, "app/templates/objects.yaml": stream(configMap("precious", "1"), homeless)})
	w.configure(application(settings, onFlux))
	w.fails(applyNow, "are as they were before")
	w.equal(w.get("configmap/precious", ".metadata.uid}{.metadata.labels"), uid)
	w.configure(application(settings, onFlux, `on_failure = "keep"`))
	w.fails(applyNow, "What was applied stays")

	w.commit(files{"app/templates/objects.yaml": configMap("precious", "1")})
	w.configure(application(settings, `engine = "direct"`))
	w.fails(applyNow, "cannot change to direct in place", `Apply with engine = "flux" first`)
	w.equal(w.uid("configmap/precious"), uid)
	w.equal(w.state().ID, "flux-system/@NAME@")
}
