package order

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

// id reads "<Kind>[.<group>] <name>".
func id(text string) object.ID {
	kind, name, _ := strings.Cut(text, " ")
	parsed := schema.ParseGroupKind(kind)
	return object.ID{Group: parsed.Group, Kind: parsed.Kind, Name: name}
}

func describe[T any](tiers [][]T, nameOf func(T) string) string {
	var texts []string
	for _, tier := range tiers {
		var names []string
		for _, item := range tier {
			names = append(names, nameOf(item))
		}
		texts = append(texts, strings.Join(names, " "))
	}
	return strings.Join(texts, " | ")
}

func TestForApply(t *testing.T) {
	tiers := ForApply([]string{
		"Deployment.apps web", "Service.serving.knative.dev lookalike", "ConfigMap settings", "RoleBinding.rbac.authorization.k8s.io binding",
		"ServiceAccount account", "CustomResourceDefinition.apiextensions.k8s.io crd", "Namespace shop",
	}, id)
	if got, want := describe(tiers, func(text string) string { return id(text).Name }), "crd shop | account | settings binding | web lookalike"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestHooks(t *testing.T) {
	hook := func(kind, name string, annotations map[string]string) *unstructured.Unstructured {
		obj := &unstructured.Unstructured{}
		obj.SetGroupVersionKind(schema.GroupVersionKind{Version: "v1", Kind: kind})
		obj.SetName(name)
		obj.SetAnnotations(annotations)
		return obj
	}
	const weight, wave = "helm.sh/hook-weight", "argocd.argoproj.io/sync-wave"
	tiers := Hooks([]*unstructured.Unstructured{
		hook("Pod", "ten", map[string]string{weight: "10"}), hook("Pod", "nine", map[string]string{weight: "09"}),
		hook("Pod", "b", nil), hook("Pod", "a", nil), hook("ServiceAccount", "z", nil),
		hook("Pod", "first", map[string]string{wave: "-1", weight: "20"}),
	}, func(obj *unstructured.Unstructured) *unstructured.Unstructured { return obj })
	if got, want := describe(tiers, (*unstructured.Unstructured).GetName), "first | z | a b | nine | ten"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestForDelete(t *testing.T) {
	at := func(text, application string, waves ...int) Departure {
		return Departure{ID: id(text), Application: application, Waves: waves}
	}
	crd, operator := at("CustomResourceDefinition.apiextensions.k8s.io crd", "root/operator", 1, 0), at("Deployment.apps operator", "root/operator", 1, 0)
	crd.Defines = "Widget.example.com"
	free := at("Widget.example.com instance", "root/instances", 0, 0)
	held := free
	held.HasFinalizers = true
	elsewhere := held
	elsewhere.Cluster = "other"
	// together puts the CRD, its controller and an instance with a finalizer in one application.
	together := func(operatorWave int) []Departure {
		definition := at("CustomResourceDefinition.apiextensions.k8s.io crd", "root", 0)
		definition.Defines = crd.Defines
		instance := at("Widget.example.com instance", "root", 0)
		instance.HasFinalizers = true
		return []Departure{definition, at("Deployment.apps operator", "root", operatorWave), instance}
	}

	for name, c := range map[string]struct {
		departures []Departure
		want       string
	}{
		"kinds in reverse": {[]Departure{
			at("ServiceAccount account", "root"), at("Service service", "root"), at("Deployment.apps a", "root"), at("Job.batch b", "root"),
			at("ValidatingWebhookConfiguration.admissionregistration.k8s.io webhook", "root"), at("Widget.example.com instance", "root"),
		}, "instance | webhook | a b | service | account"},
		"waves beat kinds": {[]Departure{at("Deployment.apps early", "root", -1), at("ServiceAccount late", "root", 1)}, "late | early"},
		"a child's waves lie within its parent's": {[]Departure{
			at("ConfigMap own", "root", 1), at("ConfigMap before", "root/child", 1, -5), at("ConfigMap after", "root/child", 1, 5),
			at("ConfigMap beside", "root/child", 1, 0), at("ConfigMap next", "root", 2),
		}, "next | after | own beside | before"},
		"children in reverse, each with its own waves": {[]Departure{
			at("ConfigMap a1", "root/a", 0, -5), at("ConfigMap a2", "root/a", 0, 5), at("ConfigMap b1", "root/b", 1, -5), at("ConfigMap b2", "root/b", 1, 5),
		}, "b2 | b1 | a2 | a1"},
		"an API service before its workload":       {[]Departure{at("Deployment.apps server", "root"), at("APIService.apiregistration.k8s.io api", "root")}, "api | server"},
		"containers last":                          {[]Departure{at("Namespace shop", "root"), at("Secret secret", "root")}, "secret | shop"},
		"all in one wave":                          {together(0), "instance | operator | crd"},
		"a controller in a later wave":             {together(1), "instance | operator | crd"},
		"an instance keeps its wave":               {[]Departure{crd, operator, free}, "operator | crd | instance"},
		"unless it needs its controller":           {[]Departure{crd, operator, held}, "instance | operator | crd"},
		"which is not the one on another cluster":  {[]Departure{crd, operator, elsewhere}, "operator | crd | instance"},
		"nor a workload that came without the CRD": {[]Departure{operator, held}, "operator | instance"},
	} {
		if got := describe(ForDelete(c.departures), func(i int) string { return c.departures[i].Name }); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestCompareWaves(t *testing.T) {
	for name, c := range map[string]struct {
		a, b []int
		want int
	}{
		"the outer wave decides":      {[]int{0, 9}, []int{1, -9}, -1},
		"then the inner":              {[]int{1, 2}, []int{1, 1}, 1},
		"a missing wave is 0":         {[]int{1}, []int{1, 0}, 0},
		"so it follows a negative":    {[]int{1}, []int{1, -1}, 1},
		"the first wave is the first": {[]int{FirstWave}, []int{-1 << 30}, -1},
	} {
		if got := CompareWaves(c.a, c.b); got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
}

func TestIsNeededByOthers(t *testing.T) {
	for kind, want := range map[string]bool{
		"Namespace": true, "ServiceAccount": true, "ConfigMap": true, "Deployment.apps": false, "Service.serving.knative.dev": false,
	} {
		if got := IsNeededByOthers(id(kind)); got != want {
			t.Errorf("%s: got %t", kind, got)
		}
	}
}
