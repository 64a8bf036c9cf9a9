package risk

import (
	"fmt"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

// removedIn holds the minor version of Kubernetes 1 that has removed an API: by apiVersion and kind, or else by
// apiVersion alone.
var removedIn = map[string]uint{
	"apps/v1beta1":                         16,
	"apps/v1beta2":                         16,
	"extensions/v1beta1":                   16,
	"extensions/v1beta1 Ingress":           22,
	"apiextensions.k8s.io/v1beta1":         22,
	"apiregistration.k8s.io/v1beta1":       22,
	"coordination.k8s.io/v1beta1 Lease":    22,
	"rbac.authorization.k8s.io/v1beta1":    22,
	"autoscaling/v2beta1":                  25,
	"batch/v1beta1":                        25,
	"discovery.k8s.io/v1beta1":             25,
	"events.k8s.io/v1beta1":                25,
	"node.k8s.io/v1beta1":                  25,
	"policy/v1beta1":                       25,
	"autoscaling/v2beta2":                  26,
	"flowcontrol.apiserver.k8s.io/v1beta1": 26,
	"flowcontrol.apiserver.k8s.io/v1beta2": 29,
	"flowcontrol.apiserver.k8s.io/v1beta3": 32,

	"admissionregistration.k8s.io/v1beta1 MutatingWebhookConfiguration":     22,
	"admissionregistration.k8s.io/v1beta1 ValidatingWebhookConfiguration":   22,
	"admissionregistration.k8s.io/v1beta1 ValidatingAdmissionPolicy":        34,
	"admissionregistration.k8s.io/v1beta1 ValidatingAdmissionPolicyBinding": 34,

	"certificates.k8s.io/v1beta1 CertificateSigningRequest": 22,

	"networking.k8s.io/v1beta1 Ingress":         22,
	"networking.k8s.io/v1beta1 IngressClass":    22,
	"scheduling.k8s.io/v1beta1 PriorityClass":   22,
	"storage.k8s.io/v1beta1 CSIDriver":          22,
	"storage.k8s.io/v1beta1 CSINode":            22,
	"storage.k8s.io/v1beta1 StorageClass":       22,
	"storage.k8s.io/v1beta1 VolumeAttachment":   22,
	"storage.k8s.io/v1beta1 CSIStorageCapacity": 27,
}

// removedAPI finds an object that is written in an API which its cluster no longer has. A cluster whose version is
// not known is taken to be a current one, unless the object has been in that API all along.
func removedAPI(o Object) []string {
	apiVersion := object.String(o.After, "apiVersion")
	minor, isRemoved := removedIn[apiVersion+" "+o.ID.Kind]
	if !isRemoved {
		minor, isRemoved = removedIn[apiVersion]
	}
	target, err := version.ParseGeneric(o.KubeVersion)
	isStillServed := object.String(o.Before, "apiVersion") == apiVersion
	if err == nil {
		isStillServed = target.LessThan(version.MajorMinor(1, minor))
	}
	if !isRemoved || isStillServed {
		return nil
	}
	return []string{fmt.Sprintf("uses %s, which was removed in Kubernetes 1.%d", apiVersion, minor)}
}
