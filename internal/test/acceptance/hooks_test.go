package acceptance

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

func hook(events, weight, policy, manifest string) string {
	return withAnnotation(manifest, fmt.Sprintf("helm.sh/hook: %q, helm.sh/hook-weight: %q, helm.sh/hook-delete-policy: %q", events, weight, policy))
}

// ran lists the Jobs that have made a pod since the last call, in order. The events outlive the Jobs.
func (w *workspace) ran() string {
	w.t.Helper()
	const podsOfJobs = "events --field-selector=reason=SuccessfulCreate,involvedObject.kind=Job"
	events := w.list(podsOfJobs)
	// Resource versions are decimal counts of the cluster's writes.
	slices.SortFunc(events, func(a, b unstructured.Unstructured) int {
		first, second := a.GetResourceVersion(), b.GetResourceVersion()
		return cmp.Or(cmp.Compare(len(first), len(second)), cmp.Compare(first, second))
	})
	var names []string
	for _, event := range events {
		names = append(names, w.field(event.Object, ".involvedObject.name"))
		w.delete("event/" + event.GetName())
	}
	return strings.Join(names, " ")
}

func TestHelmHooks(t *testing.T) {
	w := parallel(t)
	w.isRemote = true
	hooks := stream(
		hook("pre-install", "10", "hook-succeeded", job("a-heavy", "fine")),
		hook("pre-install,pre-upgrade", "-1", "", job("z-light", "fine")),
		hook("pre-install", "-1", "hook-succeeded", "apiVersion: v1\nkind: ServiceAccount\nmetadata: {name: zz}\n"),
		hook("post-install", "0", "", job("installed", "fine")),
		hook("post-upgrade", "0", "", strings.Replace(job("upgraded", "fine"), "name: upgraded", "generateName: upgraded-", 1)),
		hook("pre-delete", "0", "", job("leaving", "fine")),
		hook("post-delete", "0", "", job("left", "fine")),
		hook("test", "0", "", job("test", "fine")),
	)
	w.commit(files{"app/objects.yaml": stream(hooks, deployment("slow:1"))})
	w.configure(application())
	w.says(w.apply(), `"@NAME@: Job.batch @NAME@/a-heavy" = jsonencode(`)
	w.equal(w.ran(), "z-light a-heavy installed")
	w.lacks("job/a-heavy", "serviceaccount/zz")
	if began, ready := w.get("job/installed", ".metadata.creationTimestamp"), w.get("deployment/web", `.status.conditions[?(@.type=="Available")].lastTransitionTime`); began < ready {
		t.Errorf("the post-install hook began at %s, before the workload was ready at %s", began, ready)
	}
	w.planIsEmpty()

	w.delete("job/installed deployment/web")
	w.says(w.apply(), `drift = [ - "Deployment.apps @NAME@/web was deleted", ]`)
	w.equal(w.ran(), "")

	for _, image := range []string{"shop:2", "shop:3"} {
		w.deploy(stream(hooks, deployment(image)))
		w.says(w.ran(), "z-light upgraded-")
	}
	w.planIsEmpty()
	w.equal(fmt.Sprint(strings.Count(w.names("jobs"), "upgraded-")), "1")

	w.must(w.repo.Remove())
	w.destroy("-refresh=false")
	w.equal(w.ran(), "leaving left")
	w.lacks("jobs", "deployment/web")
}

func TestFailedHookStopsTheApplyAndRunsAgain(t *testing.T) {
	w := parallel(t)
	objects := func(image, policy string) files {
		return files{"app/objects.yaml": stream(hook("pre-install", "0", policy, job("migrate", image)), service)}
	}
	w.commit(objects("failing", "hook-failed"))
	w.configure(application(keep))
	w.fails(applyNow, "the pre-install hook Job.batch @NAME@/migrate: the Job failed")
	w.lacks("service/web", "job/migrate")

	w.commit(objects("failing", "hook-succeeded"))
	w.fails(applyNow, "the Job failed")
	w.has("job/migrate")

	w.commit(objects("fine", "hook-succeeded"))
	w.apply()
	w.equal(w.ran(), "migrate migrate migrate")
	w.has("service/web")
}

func TestHooksOfChildren(t *testing.T) {
	w := parallel(t)
	w.commit(files{"app/stays.yaml": service, "app/a.yaml": child("a", "a"), "a/objects.yaml": stream(configMap("a", "1"),
		hook("pre-install", "0", "", job("install", "fine")), hook("pre-delete", "0", "", job("delete", "fine")))})
	w.configure(application())
	w.apply()
	w.equal(w.ran(), "install")

	w.commit(files{"app/a.yaml": child("renamed", "a")})
	w.apply()
	w.equal(w.ran(), "")

	w.commit(nil, "app/a.yaml")
	w.apply()
	w.equal(w.ran(), "delete")
	w.lacks("jobs", "configmap/a")
	w.planIsEmpty()
}

func TestHookDeletesNothingOfOthersAndNoData(t *testing.T) {
	w := parallel(t)
	w.createNamespace("@NAME@")
	w.kubectl("create configmap theirs")
	w.commit(files{"app/objects.yaml": hook("pre-install", "0", "", configMap("theirs", "1"))})
	w.configure(application())
	w.fails("plan", "theirs exists and was made by something else")

	// One that turns up during the apply is refused too.
	w.commit(files{"app/objects.yaml": stream(
		hook("pre-install", "0", "", gated(job("gate", "fine"))),
		hook("pre-install", "1", "", configMap("late", "1")),
	)})
	apply := w.inBackground(t, applyNow)
	w.awaitCreated("job/gate")
	w.kubectl("create configmap late")
	w.openGate()
	apply.fails("it exists and was made by something else")
	w.ran()

	data := hook("pre-install,pre-upgrade", "0", "before-hook-creation,hook-succeeded", claim("data"))
	w.deploy(stream(data, configMap("a", "1")))
	before := w.uid("pvc/data")
	w.deploy(stream(data, configMap("a", "2")))
	w.destroy()
	w.equal(w.uid("pvc/data"), before)
	w.has("configmap/theirs", "configmap/late")
}
