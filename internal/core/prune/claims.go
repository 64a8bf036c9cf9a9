package prune

import (
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

// MayOwnClaims reports whether Kubernetes may delete claims with an object: a StatefulSet, or a custom resource
// whose operator makes some. The claim of a pod's ephemeral volume is meant to go with the pod, and does not count.
func MayOwnClaims(id object.ID) bool {
	return id.GroupKind() == object.StatefulSet || !object.IsBuiltIn(id.Group)
}

// MayTakeClaims reports whether an object must not be deleted while its namespace's claims cannot be read.
// Argo CD's and Flux's objects own none, and their roles seldom have that right.
func MayTakeClaims(obj *unstructured.Unstructured) bool {
	kind := object.KindOf(obj)
	isControllers := spec.IsNodeKind(kind) || strings.HasSuffix(kind.Group, ".toolkit.fluxcd.io")
	return object.MarkersOf(obj).TakesClaims || !object.IsBuiltIn(kind.Group) && !isControllers
}

// IsClaimOf reports whether a StatefulSet that takes its claims along counts this one to them. Its controller finds
// a claim by name, and may yet become the owner of one that an earlier StatefulSet has left.
func IsClaimOf(statefulSet, claim *unstructured.Unstructured) bool {
	if !object.MarkersOf(statefulSet).TakesClaims {
		return false
	}
	for _, template := range object.Maps(object.Map(statefulSet.Object, "spec")["volumeClaimTemplates"]) {
		prefix := object.String(template, "metadata", "name") + "-" + statefulSet.GetName()
		if regexp.MustCompile("^" + regexp.QuoteMeta(prefix) + `-\d+$`).MatchString(claim.GetName()) {
			return true
		}
	}
	return false
}

// WhyClaimStays says why a claim must outlive its owner, or returns "". The guards are those of a rendered claim.
func WhyClaimStays(claim *unstructured.Unstructured, policy spec.Policy) string {
	switch {
	case claim.GetDeletionTimestamp() != nil:
		return ""
	case !policy.DeleteData:
		return mayHoldData
	case IsKept(object.MarkersOf(claim)):
		return "it is marked to be kept"
	}
	return ""
}
