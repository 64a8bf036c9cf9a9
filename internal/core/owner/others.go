package owner

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Describe says whom an object belongs to, as the end of a sentence about it.
func Describe(live *unstructured.Unstructured) string {
	switch {
	case Of(live) != "" && Disclaimer(live) == Orphaned:
		return "was left in the cluster by " + Of(live)
	case Of(live) != "":
		return "belongs to " + Of(live)
	case otherTool(live) != "":
		return "belongs to " + otherTool(live)
	}
	return "was made by something else"
}

func otherTool(live *unstructured.Unstructured) string {
	if tool, name := Deliverer(live); name != "" {
		return tool + " " + name
	}
	return ""
}

// SetOf returns the name of the ApplicationSet that has generated live, or "".
func SetOf(live *unstructured.Unstructured) string {
	if set := metav1.GetControllerOfNoCopy(live); set != nil && set.Kind == "ApplicationSet" {
		return set.Name
	}
	return ""
}

// Deliverer returns the object of another tool that has applied live, by its kind, for a sentence, and its name.
func Deliverer(live *unstructured.Unstructured) (tool, name string) {
	const argoCD = "the Argo CD application"
	labels := live.GetLabels()
	tracked, _, _ := strings.Cut(annotation(live, ArgoTrackingKey), ":")
	if tracked == "" && slices.ContainsFunc(live.GetManagedFields(), isArgoCD) {
		tracked = labels["app.kubernetes.io/instance"]
	}
	for _, mark := range [][2]string{
		{"the ApplicationSet", SetOf(live)},
		{argoCD, tracked},
		{"the Flux Kustomization", labels["kustomize.toolkit.fluxcd.io/name"]},
		{"the Flux HelmRelease", labels["helm.toolkit.fluxcd.io/name"]},
		{HelmRelease, annotation(live, helmReleaseKey)},
	} {
		if mark[1] != "" {
			return mark[0], mark[1]
		}
	}
	return "", ""
}

// ControllerName returns the name of the object from which a controller has applied live, or "".
func ControllerName(live *unstructured.Unstructured) string {
	tool, name := Deliverer(live)
	if tool == HelmRelease {
		return ""
	}
	// Argo CD writes an application outside its own namespace as <namespace>_<name>.
	return name[strings.LastIndex(name, "_")+1:]
}

// HelmRelease is what Deliverer calls a release that no controller has.
const HelmRelease = "the Helm release"

func isArgoCD(entry metav1.ManagedFieldsEntry) bool {
	return strings.HasPrefix(entry.Manager, "argocd-")
}

// IsProviderApply reports whether an entry of managedFields holds what the provider has applied, and not patched.
func IsProviderApply(entry metav1.ManagedFieldsEntry) bool {
	return IsProvider(entry.Manager) && entry.Operation == metav1.ManagedFieldsOperationApply
}

// IsPerson tells the field manager of a person's tool from a controller's.
func IsPerson(manager string) bool {
	tool, _, _ := strings.Cut(strings.ToLower(manager), "-")
	// Browsers and Lens give their HTTP clients' names.
	tools := []string{"kubectl", "oc", "k9s", "dashboard", "headlamp", "mozilla"}
	return slices.Contains(tools, tool) || manager == "node-fetch"
}

// IsSomeonesWork reports whether a person, or another provider, has written live. What
// controllers make follows from other objects.
func IsSomeonesWork(live *unstructured.Unstructured) bool {
	if len(live.GetManagedFields()) == 0 {
		// An object that is only a name, as service accounts often are, has no manager to tell by.
		isDefaultAccount := live.GetKind() == "ServiceAccount" && live.GetName() == "default"
		return len(live.GetOwnerReferences()) == 0 && !isDefaultAccount
	}
	return slices.ContainsFunc(live.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool {
		isProvider := entry.Manager == "HashiCorp" || strings.HasPrefix(strings.ToLower(entry.Manager), "terraform")
		return IsPerson(entry.Manager) || isProvider && entry.Manager != FieldManager
	})
}
