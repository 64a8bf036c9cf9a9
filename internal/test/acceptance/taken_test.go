package acceptance

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/apiproxy"
)

func TestObjectsThatAnotherAdoptsDuringTheWaitStayTheirs(t *testing.T) {
	t.Parallel()
	const tidied = `argocd.argoproj.io/hook-delete-policy: "HookSucceeded,HookFailed"`
	// Of each pair, early is written before the wait and late after it.
	pairs := map[string]func(early, late string) string{
		"applied": func(early, late string) string { return stream(early, inWave("1", late)) },
		"made anew": func(early, late string) string {
			return stream(early, withAnnotation(late, wave(1)+`, argocd.argoproj.io/sync-options: "Force=true,Replace=true"`))
		},
		"hooks": func(early, late string) string {
			return stream(service, argoHook("PreSync", tidied, early), argoHook("PostSync", "", late))
		},
	}
	tests := map[string]func(*testing.T){}
	for name, pair := range pairs {
		tests[name] = func(t *testing.T) {
			w := newWorkspace(t, t.TempDir())
			objects := func(value string) string { return pair(configMap("early", value), configMap("late", value)) }
			w.configure(inline("test", "@NAME@", objects("1")))
			w.apply()
			w.configure(inline("test", "@NAME@", stream(objects("2"), gated(job("gate", "fine"))), "adopt = true"))
			apply := w.inBackground(t, applyNow)
			w.awaitCreated("job/gate")
			other := w.sibling()
			other.configure(inline("test", "@NAME@-other", stream(configMap("early", "theirs"), configMap("late", "theirs")), "adopt = true"))
			other.apply()
			w.openGate()
			apply.fails("late", "it has changed hands during this run, and belongs to gitops-system/@NAME@-other", "The last good render was restored")
			w.lacks("job/gate")
			other.planIsEmpty()
		}
	}
	sideBySide(t, len(tests), tests)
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
