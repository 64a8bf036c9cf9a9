package acceptance

import "testing"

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
