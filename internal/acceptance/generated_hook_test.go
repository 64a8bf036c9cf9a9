package acceptance

import "testing"

func TestArgoHookWithOnlyGenerateName(t *testing.T) {
	w := parallel(t)
	runs := map[string]bool{}
	for _, value := range []string{"1", "2"} {
		w.commit(files{"app/objects.yaml": stream(generatedHook, configMap("settings", value))})
		w.configure(application())
		w.terraform("plan", "-out", planFile)
		w.applyPlan()
		name := w.ran()
		if w.says(name, "migrate-"); runs[name] {
			t.Fatalf("the hook ran again as %s", name)
		}
		runs[name] = true
		w.equal(w.get("jobs", ".items[*].metadata.name"), name)
		w.planIsEmpty()
	}
	w.destroy()
	w.lacks("jobs")
}
