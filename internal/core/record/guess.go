package record

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

// GuessData returns the Data of an object whose record is lost, and whose item has none. shown is its entry in the
// plan, or nil. The guess errs towards keeping a password.
func GuessData(item Item, shown *unstructured.Unstructured, isOwn func(object.ID) bool) Data {
	isSecret := item.GroupKind() == object.Secret
	if shown == nil {
		isWorkload := item.Group == "apps" || item.Group == "batch"
		return Data{
			MakesClaims:       item.GroupKind() == object.StatefulSet,
			HasPassword:       item.Templated && isSecret,
			HasInlinePassword: item.Templated && isWorkload,
		}
	}
	data := DataOfShown(shown)
	data.MountsForeignClaim = item.Role == Rendered && MountsForeignClaim(item.ID, shown.Object, isOwn)
	data.HasInlinePassword = hasGenerated(shown.Object["spec"])
	// A Secret's entry does not show a generated value that a template has transformed.
	if item.Templated && isSecret && shown.Object["type"] != "kubernetes.io/tls" {
		data.HasPassword = true
	}
	return data
}
