package admit

import (
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/sops"
)

// isEncrypted finds what package sops has not opened: an encrypted object that a tool has printed,
// and ciphertext that a template or a generator has put into a plain one.
func isEncrypted(manifest object.Manifest) bool {
	// The SOPS operator's own kind is meant to reach the cluster encrypted.
	if manifest.GetKind() == sops.OperatorKind {
		return false
	}
	if sops.HasMetadata(manifest.Object) {
		return true
	}
	if slices.ContainsFunc(object.ContentsOf(manifest.Unstructured), sops.HoldsCiphertext) {
		return true
	}
	return holdsCiphertext(manifest.Object)
}

func holdsCiphertext(value any) bool {
	switch value := value.(type) {
	case string:
		return sops.HoldsLooseCiphertext(value)
	case []any:
		return slices.ContainsFunc(value, holdsCiphertext)
	case map[string]any:
		for _, item := range value {
			if holdsCiphertext(item) {
				return true
			}
		}
	}
	return false
}
