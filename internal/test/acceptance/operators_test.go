package acceptance

import (
	"strings"
	"testing"
)

func TestCustomResourceIsAwaitedOnlyOnceItsOperatorReports(t *testing.T) {
	w := parallel(t)
	// The group makes it a kind that is known to get a status. No other test uses it.
	known := strings.NewReplacer("@NAME@.example.com", "bitnami.com",
		"          spec:", "          status: {type: object, x-kubernetes-preserve-unknown-fields: true}\n          spec:",
		"    storage: true", "    storage: true\n    subresources: {status: {}}")
	defaulted := strings.NewReplacer(
		"          spec:", "          status: {type: object, default: {phase: Pending}, properties: {phase: {type: string}}}\n          spec:")
	objects := stream(
		defaulted.Replace(crd("Gadget", "Namespaced", "{type: object}")), custom("Gadget", "defaulted", "{}"),
		known.Replace(stream(crd("SealedSecret", "Namespaced", "{type: object}"), custom("SealedSecret", "login", "{}"))),
		crd("Widget", "Namespaced", "{type: object}"), custom("Widget", "plain", "{}"))
	output := w.deploy(objects)
	w.says(output, "No operator has reported on SealedSecret.bitnami.com @NAME@/login", "No operator has reported on Gadget")
	w.neverSays(output, "reported on Widget")
	w.equal(w.state().Health, "Progressing")

	const failure = `{"status": {"conditions": [{"type": "Synced", "status": "False", "message": "wrong key"}]}}`
	w.patch("sealedsecrets.bitnami.com/login", failure, "status")
	w.commit(files{"app/more.yaml": configMap("more", "1")})
	w.configure(application(`timeouts = { update = "6s" }`, `on_failure = "keep"`))
	w.fails(applyNow, "SealedSecret.bitnami.com @NAME@/login: Synced is False: wrong key")
}
