package owner

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

// IsNamespaceDefault reports whether Kubernetes makes the object in every namespace, and again if it is deleted.
func IsNamespaceDefault(id object.ID) bool {
	isAccount := id.Kind == "ServiceAccount" && id.Name == "default"
	isAuthority := id.Kind == "ConfigMap" && id.Name == "kube-root-ca.crt"
	return id.Group == "" && (isAccount || isAuthority)
}

// isUntouchedDefault reports whether live is such an object, and neither a person nor a tool has made it theirs.
func isUntouchedDefault(live *unstructured.Unstructured) bool {
	if !IsNamespaceDefault(object.IDOf("", live)) {
		return false
	}
	return Of(live) == "" && otherTool(live) == "" && !IsSomeonesWork(live)
}
