package acceptance

import (
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes"
)

const heldWidget = "widgets.@NAME@.example.com/held"

// operatorLayouts are the places that a CRD, its controller and an instance can have in a tree.
func operatorLayouts() map[string]files {
	definition, controller, instance := crd("Widget", "Namespaced", anySpec), workload("Deployment", "operator", "operator:1"), custom("Widget", "held", "{}")
	siblings := func(operatorWave string) files {
		return files{
			"app/children.yaml":     stream(inWave(operatorWave, child("operator", "operator")), child("instances", "instances")),
			"operator/objects.yaml": stream(definition, controller), "instances/objects.yaml": instance,
		}
	}
	return map[string]files{
		"one wave":                   {"app/objects.yaml": stream(definition, controller, instance)},
		"controller in a later wave": {"app/objects.yaml": stream(definition, inWave("1", controller), instance)},
		"siblings":                   siblings("0"),
		"sibling in a later wave":    siblings("1"),
	}
}

const addFinalizer = `{"metadata": {"finalizers": ["example.com/cleanup"]}}`

func TestInstancesGoBeforeTheirControllerAndCRD(t *testing.T) {
	t.Parallel()
	tests := map[string]func(*testing.T){}
	for name, layout := range operatorLayouts() {
		tests[name] = func(t *testing.T) {
			w := newWorkspace(t, t.TempDir())
			w.commit(layout)
			w.configure(application("sync_policy = { delete_crds = true }", `timeouts = { delete = "1m" }`))
			w.apply()
			deployments := kubernetes.NewForConfigOrDie(home.Config).AppsV1().Deployments(w.name)
			widgets := schema.GroupVersionResource{Group: w.name + ".example.com", Version: "v1", Resource: "widgets"}
			patches := w.runController(t, "operator", widgets, func(widget *unstructured.Unstructured) string {
				switch held := len(widget.GetFinalizers()) > 0; {
				case widget.GetDeletionTimestamp() == nil && !held:
					return addFinalizer
				case widget.GetDeletionTimestamp() == nil, !held:
					return ""
				}
				// Cleaning up takes a moment, and the controller has to live through it.
				time.Sleep(time.Second)
				if own, err := deployments.Get(t.Context(), "operator", metav1.GetOptions{}); err != nil || own.DeletionTimestamp != nil {
					t.Error("the controller was deleted before its instance was gone")
				}
				return `{"metadata": {"finalizers": null}}`
			})
			w.waitUntil("the instance has its finalizer", func() bool { return patches.Load() > 0 })
			w.destroy()
			w.lacks(widgetsCRD, "deployment/operator")
			w.waitUntil("the controller has cleared its finalizer", func() bool { return patches.Load() > 1 })
		}
	}
	sideBySide(t, len(tests), tests)
}

func TestStuckInstanceKeepsItsFinalizerControllerAndCRD(t *testing.T) {
	w := parallel(t)
	w.commit(operatorLayouts()["sibling in a later wave"])
	w.configure(application("sync_policy = { delete_crds = true }", `timeouts = { delete = "5s" }`))
	w.apply()
	w.kubectl("patch "+heldWidget+" --type=merge --field-manager=operator --patch", addFinalizer)
	w.fails(destroyNow, "Widget.@NAME@.example.com @NAME@/held", "finalizer example.com/cleanup")
	w.equal(w.get(heldWidget, ".metadata.finalizers[*]"), "example.com/cleanup")
	w.has(widgetsCRD, "deployment/operator")
}

func TestTerminatingNamespaceIsAwaitedThenCreated(t *testing.T) {
	t.Parallel()
	tests := map[string]func(*testing.T){}
	for name, objects := range map[string]string{"destination": service, "rendered": stream(namespace, service)} {
		tests[name] = func(t *testing.T) {
			w := newWorkspace(t, t.TempDir())
			proxy := w.behindProxy(t)
			held := strings.Replace(configMap("held", "1"), "metadata: {", "metadata: {finalizers: [example.com/cleanup], ", 1)
			w.kubectlWith(stream(namespace, held), "create", "--filename=-")
			old := w.uid("namespace/@NAME@")
			w.kubectl("delete namespace/@NAME@ --wait=false")

			w.configure(inline("test", "@NAME@", objects))
			apply := w.inBackground(t, applyNow)
			apply.until("it has waited", func() bool { return proxy.Count(isRenewal) > 0 })
			w.patch("configmap/held", `{"metadata": {"finalizers": null}}`)
			apply.succeeds()
			w.has("namespace/@NAME@", "service/web")
			if w.uid("namespace/@NAME@") == old {
				t.Error("the namespace is still the old one")
			}
			w.planIsEmpty()
		}
	}
	sideBySide(t, len(tests), tests)
}
