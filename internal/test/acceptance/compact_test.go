package acceptance

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

// inFull names the objects that are not digests.
func (e exports) inFull() string {
	var names []string
	for _, key := range slices.Sorted(maps.Keys(e.Rendered)) {
		if !object.IsDigest(e.Rendered[key]) {
			names = append(names, key[strings.LastIndex(key, "/")+1:])
		}
	}
	return strings.Join(names, " ")
}

func TestTheCompactFormShowsWhatChanges(t *testing.T) {
	w := parallel(t)
	w.provider = "compact_rendered = true"
	staying := stream(configMap("same", "1"), configMap("edited", "1"), annotated("kept", "helm.sh/resource-policy: keep"),
		"apiVersion: v1\nkind: Secret\nmetadata: {name: login}\nstringData: {password: hunter2}\n")
	configure := func(inline string, more ...string) {
		w.configure(withSources(`[{ repo_url = "@REPO@", path = "app" }, { objects = ["{apiVersion: v1, kind: ConfigMap, metadata: {name: inline}, data: {value: `+inline+`}}"] }]`, more...))
	}
	w.commit(files{"app/objects.yaml": stream(staying, configMap("changed", "old"), configMap("removed", "1"))})
	configure("first")
	w.apply()
	full := w.state()
	w.says(w.apply(), "No changes.")
	w.equal(w.state().inFull(), "kept")
	// A digest is of the masked text, so no guess at a password can be tested against it.
	login := w.expand("@NAME@: Secret @NAME@/login")
	w.says(full.Rendered[login], `"password":"(sensitive)"`)
	w.equal(w.state().Rendered[login], object.DigestText(full.Rendered[login]))

	w.commit(files{"app/objects.yaml": stream(staying, configMap("changed", "new"), configMap("added", "1"))})
	configure("second", `ignore_differences = [{ kind = "ConfigMap", name = "inline", json_pointers = ["/data/other"] }]`)
	w.patch("configmap/edited", `{"data":{"value":"2"}}`)
	plan := w.plan()
	w.equal(plan.before.inFull(), "changed edited kept removed")
	w.equal(plan.after.inFull(), "added changed edited inline kept")
	w.says(plan.output, `value = "old" -> "new"`, `value = "2" -> "1"`, `value = "second"`, "An ignored field may be shown with another value")
	report := w.report(plan)
	w.says(report, "- value: old", "+ value: new", "+ value: second", "1 added", "2 changed", "1 deleted", "1 drifted")
	w.neverSays(report, "same", "login", "kept", "sha256:")
	w.applyPlan()
	w.equal(w.get("configmap/edited", ".data.value")+w.get("configmap/inline", ".data.value"), "1second")
	w.lacks("configmap/removed")
	w.planIsEmpty("-refresh=false")

	w.provider = ""
	configure("second", `ignore_differences = [{ kind = "ConfigMap", name = "inline", json_pointers = ["/data/other"] }]`)
	w.says(w.apply(), "No changes.")
	w.equal(w.state().inFull(), "added changed edited inline kept same login")
}
