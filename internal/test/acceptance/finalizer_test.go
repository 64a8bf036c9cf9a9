package acceptance

import (
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/apiproxy"
)

const heldWidget = "widgets.@NAME@.example.com/held"

// operatorAndInstances is a tree in which one child has a CRD and its controller, and a sibling in wave 0 has an instance.
func operatorAndInstances(operatorWave string) files {
	return files{
		"app/children.yaml":      stream(inWave(operatorWave, child("operator", "operator")), child("instances", "instances")),
		"operator/objects.yaml":  stream(crd("Widget", "Namespaced", anySpec), workload("Deployment", "operator", "operator:1")),
		"instances/objects.yaml": custom("Widget", "held", "{}"),
	}
}

const addFinalizer = `{"metadata": {"finalizers": ["example.com/cleanup"]}}`

func TestInstancesGoBeforeTheirControllerAndCRD(t *testing.T) {
	w := parallel(t)
	w.commit(operatorAndInstances("0"))
	w.configure(application("sync_policy = { delete_crds = true }", `timeouts = { delete = "3m" }`))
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

func TestStuckInstanceKeepsItsFinalizerControllerAndCRD(t *testing.T) {
	w := parallel(t)
	w.commit(operatorAndInstances("1"))
	w.configure(application("sync_policy = { delete_crds = true }", `timeouts = { delete = "5s" }`))
	w.apply()
	w.kubectl("patch "+heldWidget+" --type=merge --field-manager=operator --patch", addFinalizer)
	w.fails(destroyNow, "Widget.@NAME@.example.com @NAME@/held", "finalizer example.com/cleanup")
	w.equal(w.get(heldWidget, ".metadata.finalizers[*]"), "example.com/cleanup")
	w.has(widgetsCRD, "deployment/operator")
	w.equal(w.state().Status, "incomplete")

	w.patch(heldWidget, `{"metadata": {"finalizers": null}}`)
	w.extendDeleteTimeout("5s")
	w.destroy()
	w.lacks(theRecord)
}

func TestTerminatingNamespaceIsAwaitedThenCreated(t *testing.T) {
	w := parallel(t)
	proxy := w.behindProxy(t)
	names := []string{w.name + "-destination", w.name + "-rendered"}
	held := strings.Replace(configMap("held", "1"), "metadata: {", "metadata: {finalizers: [example.com/cleanup], ", 1)
	var old []string
	for _, name := range names {
		w.createNamespace(name)
		w.kubectlWith(held, "create", "--filename=-", "--namespace="+name)
		old = append(old, w.uid("namespace/"+name))
		w.kubectl("delete --wait=false namespace/" + name)
	}

	w.configure(inOwnNamespace("destination", service) + inOwnNamespace("rendered", stream(namespace, service)))
	apply := w.inBackground(t, applyNow)
	for _, name := range names {
		apply.until(name+" has waited", func() bool {
			return proxy.Count(func(r apiproxy.Request) bool { return isRenewal(r) && r.Name == "gitops."+name }) > 0
		})
		w.kubectl("patch configmap/held --namespace="+name+" --patch", `{"metadata": {"finalizers": null}}`)
	}
	apply.succeeds()
	for _, name := range names {
		w.has("service/web --namespace=" + name)
		w.neverSays(w.uid("namespace/"+name), old...)
	}
	w.planIsEmpty()
}
