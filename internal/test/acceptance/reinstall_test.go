package acceptance

import (
	"net/http"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/apiproxy"
)

// installable is an application whose ConfigMap last is deleted after first.
var installable = stream(
	configMap("last", "1"), inWave("1", configMap("first", "1")),
	hook("pre-install", "0", "hook-succeeded", job("install", "fine")), hook("pre-upgrade", "0", "hook-succeeded", job("upgrade", "fine")),
	argoHook("PostSync", "argocd.argoproj.io/hook-delete-policy: HookSucceeded", job("synced", "fine")),
)

func refusingToDelete(name string) apiproxy.Rule {
	return failingWith(func(r apiproxy.Request) bool { return r.Method == http.MethodDelete && r.Name == name }, http.StatusForbidden)
}

func TestApplyAfterAHalfFinishedDeletionRunsTheInstallHooks(t *testing.T) {
	t.Parallel()
	start := func(t *testing.T) (*workspace, *apiproxy.Proxy) {
		w := newWorkspace(t, t.TempDir())
		proxy := w.behindProxy(t)
		w.commit(files{"app/objects.yaml": installable})
		w.configure(application())
		return w, proxy
	}
	installs := func(w *workspace) {
		w.t.Helper()
		w.apply()
		w.equal(w.ran(), "install synced")
	}
	sideBySide(t, 2, map[string]func(*testing.T){
		"a destroy": func(t *testing.T) {
			w, proxy := start(t)
			installs(w)
			// One that has deleted nothing leaves the application installed.
			proxy.SetRule(refusingToDelete("first"))
			w.fails(destroyNow, apiproxy.Message)
			w.apply()
			w.equal(w.ran(), "")

			proxy.SetRule(refusingToDelete("last"))
			w.fails(destroyNow, apiproxy.Message)
			installs(w)
			w.delete("configmap/first")
			w.apply()
			w.equal(w.ran(), "")
		},
		"a destroy that cannot record how far it got": func(t *testing.T) {
			w, proxy := start(t)
			installs(w)
			isCutOff := false
			proxy.SetRule(func(r apiproxy.Request) (fault apiproxy.Fault) {
				if isCutOff = isCutOff || r.IsWrite() && r.Name == "last"; isCutOff && isGuardedWrite(r) {
					fault.Status = http.StatusForbidden
				}
				return fault
			})
			w.inBackground(t, destroyNow).fails(apiproxy.Message)
			proxy.SetRule(nil)
			installs(w)
		},
	})
}
