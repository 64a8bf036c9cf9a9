package acceptance

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/apiproxy"
)

func TestObjectsThatAnotherAdoptsDuringTheWaitStayTheirs(t *testing.T) {
	w := parallel(t)
	const tidied = `argocd.argoproj.io/hook-delete-policy: "HookSucceeded,HookFailed"`
	// Each pair is a resource of its own. Of each, early is written before the wait and late after it.
	pairs := map[string]func(early, late string) string{
		"applied": func(early, late string) string { return stream(early, inWave("1", late)) },
		"recreated": func(early, late string) string {
			return stream(early, withAnnotation(late, wave(1)+`, argocd.argoproj.io/sync-options: "Force=true,Replace=true"`))
		},
		"hooks": func(early, late string) string {
			return stream(service, argoHook("PreSync", tidied, early), argoHook("PostSync", "", late))
		},
	}
	var first, second string
	var theirs []string
	for name, pair := range pairs {
		objects := func(value string) string {
			return pair(configMap("early-"+name, value), configMap("late-"+name, value))
		}
		first += inline(name, "@NAME@-"+name, objects("1"))
		second += inline(name, "@NAME@-"+name, stream(objects("2"), gated(job("gate-"+name, "fine"))), "adopt = true")
		theirs = append(theirs, configMap("early-"+name, "theirs"), configMap("late-"+name, "theirs"))
	}
	w.createNamespace("@NAME@")
	w.configure(first)
	w.apply()
	w.configure(second)
	apply := w.inBackground(t, applyNow)
	for name := range pairs {
		w.awaitCreated("job/gate-" + name)
	}
	other := w.sibling()
	other.configure(inline("test", "@NAME@-other", stream(theirs...), "adopt = true"))
	other.apply()
	w.openGate()
	apply.fails()

	failed := strings.Split(apply.output.String(), "\nError: ")[1:]
	for name := range pairs {
		own := slices.IndexFunc(failed, func(text string) bool { return strings.Contains(text, "with gitops_application."+name+",") })
		if own < 0 {
			t.Fatalf("%s has not failed:\n%s", name, &apply.output)
		}
		w.says(failed[own], "late-"+name, "it has changed hands during this run, and belongs to gitops-system/@NAME@-other", "The last successful apply was restored")
		w.lacks("job/gate-" + name)
	}
	other.planIsEmpty()
}

func TestObjectsThatChangeJustBeforeTheirWrite(t *testing.T) {
	w := parallel(t)
	proxy := w.behindProxy(t)
	const kept = "helm.sh/resource-policy: keep"
	w.configure(inline("test", "@NAME@", stream(configMap("quiet", "1"), configMap("busy", "1"),
		configMap("busy-pruned", "1"), annotated("busy-kept", kept), configMap("taken-pruned", "1"), annotated("taken-kept", kept))))
	w.apply()
	w.configure(inline("test", "@NAME@", stream(configMap("quiet", "2"), configMap("busy", "2"))))
	w.savePlan()

	before := len(proxy.Requests())
	proxy.SetRule(func(r apiproxy.Request) (fault apiproxy.Fault) {
		annotation := map[string]string{"busy": fmt.Sprint("beat=", r.Arrived.UnixNano()), "taken": owner.Key + "=elsewhere/other"}[strings.Split(r.Name, "-")[0]]
		if r.IsWrite() && annotation != "" {
			fault.Do = func() {
				if output, err := w.kubectlCommand("annotate", "--overwrite", "--field-manager=operator", "configmap/"+r.Name, annotation).CombinedOutput(); err != nil {
					t.Errorf("%v: %s", err, output)
				}
			}
		}
		return fault
	})
	w.says(w.applyPlan(), "taken-pruned is left alone", "taken-kept is left alone")
	proxy.SetRule(nil)
	w.equal(w.get("configmap/quiet configmap/busy", ".items[*].data.value"), "2 2")
	w.lacks("configmap/busy-pruned")
	marks := func(key string) string {
		return w.get("configmap/busy-kept configmap/taken-kept configmap/taken-pruned", ".items[*].metadata.annotations."+key)
	}
	w.equal(marks(owner.Key)+"; "+marks(owner.DisclaimerKey), "gitops-system/@NAME@ elsewhere/other elsewhere/other; released")

	// Terraform's second plan reads it, and from its first write on the apply does not.
	isWriting := false
	for _, r := range proxy.Requests()[before:] {
		if isWriting = isWriting || r.IsWrite(); isWriting && r.Name == "quiet" && r.Method != http.MethodPatch {
			t.Errorf("an object that nobody else has changed has cost a %s", r.Method)
		}
	}
}
