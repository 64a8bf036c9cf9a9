package acceptance

import (
	"context"
	"fmt"
	"regexp"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"
)

// runController watches a resource in the workspace's namespace until the test ends. It sends
// the merge patch that reconcile returns, if any, as a field manager, and counts those patches.
func (w *workspace) runController(t *testing.T, manager string, resource schema.GroupVersionResource, reconcile func(*unstructured.Unstructured) string) *atomic.Int32 {
	client := dynamic.NewForConfigOrDie(home.Config).Resource(resource).Namespace(w.name)
	var patches atomic.Int32
	follow := func(ctx context.Context) {
		watcher, err := client.Watch(ctx, metav1.ListOptions{ResourceVersion: "0"})
		if err != nil {
			return
		}
		defer watcher.Stop()
		for event := range watcher.ResultChan() {
			obj, isObject := event.Object.(*unstructured.Unstructured)
			if !isObject || event.Type == watch.Deleted {
				continue
			}
			if patch := reconcile(obj); patch != "" {
				if _, err := client.Patch(ctx, obj.GetName(), types.MergePatchType, []byte(patch), metav1.PatchOptions{FieldManager: manager}); err == nil {
					patches.Add(1)
				}
			}
		}
	}
	var running sync.WaitGroup
	running.Go(func() {
		for ctx := t.Context(); ctx.Err() == nil; time.Sleep(100 * time.Millisecond) {
			follow(ctx)
		}
	})
	t.Cleanup(running.Wait)
	return &patches
}

func contestedSettings(other string) string {
	return fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}\ndata: {contested: ours, other: %q}\n", other)
}

func TestFightWithAControllerEnds(t *testing.T) {
	w := parallel(t)
	const healLimit = 2
	policy := fmt.Sprintf("sync_policy = { heal_limit = %d }", healLimit)
	w.configure(inline("test", "@NAME@", contestedSettings("1"), policy))
	w.apply()
	patches := w.runController(t, "rival-controller", schema.GroupVersionResource{Version: "v1", Resource: "configmaps"}, func(obj *unstructured.Unstructured) string {
		if value, _, _ := unstructured.NestedString(obj.Object, "data", "contested"); value != "ours" {
			return ""
		}
		return fmt.Sprintf(`{"metadata": {"resourceVersion": %q}, "data": {"contested": "theirs"}}`, obj.GetResourceVersion())
	})
	w.waitUntil("the controller has changed the field", func() bool { return patches.Load() == 1 })
	for heal := range int32(healLimit) {
		w.says(w.apply(), `"theirs" -> "ours"`)
		w.waitUntil("the controller has undone the heal", func() bool { return patches.Load() == heal+2 })
	}
	settled := func() string {
		t.Helper()
		output := w.planIsEmpty()
		w.says(output, "Warning:", "ConfigMap @NAME@/settings", "rival-controller", "ignore_differences", "contested")
		w.equal(fmt.Sprint(w.get("configmap/settings", ".data.contested} {.data.other"), " ", patches.Load()), fmt.Sprint("theirs 2 ", healLimit+1))
		return output
	}
	w.says(w.planIsEmpty(), "rival-controller")

	// Neither an update nor a heal of another field takes the fight up again.
	w.configure(inline("test", "@NAME@", contestedSettings("2"), policy))
	w.neverSays(w.apply(), `"theirs" -> "ours"`)
	settled()
	w.patch("configmap/settings", `{"data": {"other": "by hand"}}`)
	w.apply()
	warning := settled()
	// The plan's JSON has no warnings, and a scheduled report must fail all the same.
	w.says(w.report(w.plan()), "[heal-undone] (1)", "data.contested changed by rival-controller")

	// The entry that the warning gives ends the warning.
	entry := regexp.MustCompile(`\{ group = [^}]*\}`).FindString(squeeze(warning))
	w.configure(inline("test", "@NAME@", contestedSettings("2"), policy, "ignore_differences = ["+entry+"]"))
	w.apply()
	w.neverSays(w.planIsEmpty(), "rival-controller")
	w.equal(fmt.Sprint(patches.Load()), fmt.Sprint(healLimit+1))
}
