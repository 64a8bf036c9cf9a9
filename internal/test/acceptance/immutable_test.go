package acceptance

import (
	"strings"
	"testing"
)

func TestImmutableFieldsAreRecreatedOnlyOnRequest(t *testing.T) {
	w := parallel(t)
	objects := func(version, options string) string {
		all := []string{
			job("seed", "seed:"+version),
			strings.ReplaceAll(deployment("shop:1"), "{app: web}", "{app: web-"+version+"}"),
			configMap("frozen", version) + "immutable: true\n",
		}
		for i := range all {
			if options != "" {
				all[i] = withAnnotation(all[i], "argocd.argoproj.io/sync-options: '"+options+"'")
			}
		}
		return stream(all...)
	}
	const all = "job/seed deployment/web configmap/frozen"
	uids := func() string { return w.get(all, ".items[*].metadata.uid") }
	w.deploy(objects("1", ""))
	before := uids()

	w.commit(files{"app/objects.yaml": objects("2", "")})
	plan := w.savePlan()
	_, warnings, _ := strings.Cut(plan[strings.Index(plan, "\nPlan: "):], "Warning: ")
	w.says(warnings, "Job.batch @NAME@/seed", "spec.template", "Deployment.apps @NAME@/web", "spec.selector", "ConfigMap @NAME@/frozen", "data", "Force=true")
	w.fails("apply "+planFile, "immutable", "Force=true")
	w.equal(uids(), before)
	w.equal(w.get(all, ".items[*].metadata.deletionTimestamp"), "")

	w.says(w.deploy(objects("2", "Force=true")), "will be deleted and re-created")
	w.neverSays(uids(), strings.Fields(before)...)
	w.equal(w.get(all, ".items[0]"+image+"} {.items[1].spec.selector.matchLabels.app} {.items[2].data.value"), "seed:2 web-2 2")

	// With Replace, a change that could be made in place is enough.
	before = uids()
	w.deploy(objects("2", "Force=true,Replace=true"))
	w.neverSays(uids(), strings.Fields(before)...)
	w.planIsEmpty()
}
