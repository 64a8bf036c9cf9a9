package controllers

import (
	"encoding/base64"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

const authoritiesName = "argocd-tls-certs-cm"

// argoSettings are the objects that Argo CD's manifests and its API server would make.
func argoSettings(signingKey string) []*unstructured.Unstructured {
	// Of a stock installation's settings, those that bear on the kinds that the test cluster has.
	settings := newObject("v1", "ConfigMap", ArgoCDNamespace, "argocd-cm", map[string]any{"data": map[string]any{
		"resource.exclusions": `
- {apiGroups: ["", discovery.k8s.io], kinds: [Endpoints, EndpointSlice]}
- {apiGroups: [coordination.k8s.io], kinds: [Lease]}
- {apiGroups: [certificates.k8s.io], kinds: [CertificateSigningRequest]}`,
		"resource.customizations.ignoreResourceUpdates.all": `jsonPointers: [/status]`,
		"resource.customizations.ignoreResourceUpdates.argoproj.io_Application": `
jsonPointers: [/operation, /metadata/annotations/argocd.argoproj.io~1refresh]`,
	}})
	secret := newObject("v1", "Secret", ArgoCDNamespace, "argocd-secret", map[string]any{"data": map[string]any{
		"server.secretkey": base64.StdEncoding.EncodeToString([]byte(signingKey)),
	}})
	authorities := newObject("v1", "ConfigMap", ArgoCDNamespace, authoritiesName, nil)
	for _, object := range []*unstructured.Unstructured{settings, secret, authorities} {
		object.SetLabels(map[string]string{
			"app.kubernetes.io/name":    object.GetName(),
			"app.kubernetes.io/part-of": "argocd",
		})
	}
	project := newObject(argoAPIVersion, "AppProject", ArgoCDNamespace, "default",
		map[string]any{"spec": map[string]any{
			"sourceRepos":              []any{"*"},
			"destinations":             []any{map[string]any{"server": "*", "namespace": "*"}},
			"clusterResourceWhitelist": []any{map[string]any{"group": "*", "kind": "*"}},
		}})
	return []*unstructured.Unstructured{
		newObject("v1", "Namespace", "", ArgoCDNamespace, nil), settings, secret, authorities, project,
	}
}

// emptyApplicationSet is the spec of a set that generates nothing.
func emptyApplicationSet() map[string]any {
	return map[string]any{
		"generators": []any{map[string]any{"list": map[string]any{"elements": []any{}}}},
		"template": map[string]any{
			"metadata": map[string]any{"name": "none"},
			"spec":     map[string]any{"project": "default", "destination": map[string]any{}},
		},
	}
}
