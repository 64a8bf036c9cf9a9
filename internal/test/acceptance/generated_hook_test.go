package acceptance

import (
	"net/http"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/apiproxy"
)

func TestArgoHookWithOnlyGenerateName(t *testing.T) {
	w := parallel(t)
	proxy := w.behindProxy(t)
	runs := map[string]bool{}
	for _, value := range []string{"1", "2"} {
		w.commit(files{"app/objects.yaml": stream(generatedHook, configMap("settings", value))})
		w.configure(application())
		w.savePlan()
		w.applyPlan()
		name := w.ran()
		if w.says(name, "migrate-"); runs[name] {
			t.Fatalf("the hook ran again as %s", name)
		}
		runs[name] = true
		w.equal(w.get("jobs", ".items[*].metadata.name"), name)
		w.planIsEmpty()
	}

	// What an earlier run has left also goes when it takes a second apply, which runs no hook.
	proxy.SetRule(failingWith(func(r apiproxy.Request) bool { return r.Method == http.MethodDelete && r.Resource == "jobs" }, http.StatusUnprocessableEntity))
	w.commit(files{"app/objects.yaml": stream(generatedHook, configMap("settings", "3"))})
	w.fails(applyNow, "removing Job.batch", "The new objects are ready, and stay.")
	last := w.ran()
	w.apply()
	w.equal(w.get("jobs", ".items[*].metadata.name")+w.ran(), last)

	w.destroy()
	w.lacks("jobs")
}

func TestProgressShowsNoHiddenValueInTheNameOfAHook(t *testing.T) {
	w := parallel(t)
	w.provider = `progress_file = "@DIR@/progress.log"`
	w.write("progress.log", "")
	w.commit(chartOf(configMap("one", "1"),
		hook("pre-install", "0", "hook-succeeded", job("deleted-{{ .Values.password }}", "fine")),
		hook("pre-install", "1", "before-hook-creation", job("kept-{{ .Values.password }}", "fine"))))
	w.configure(application(`sensitive_values = "password: hunter2secret"`))
	output := w.apply()
	w.neverLeaks(w.privateState(), "hunter2secret")
	output += w.destroy()
	w.says(w.read("progress.log"), "deleted-(sensitive)")
	w.neverSays(w.read("progress.log"), "hunter2secret")
	w.neverSays(output, "deleted-hunter2secret", "kept-hunter2secret")
}
