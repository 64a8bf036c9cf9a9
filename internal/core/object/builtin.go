package object

import "k8s.io/apimachinery/pkg/util/sets"

// builtInGroups are the API groups of Kubernetes itself. A test holds them to client-go's scheme.
var builtInGroups = sets.New(
	"", "apps", "autoscaling", "batch", "extensions", "policy",
	"admissionregistration.k8s.io", "apiextensions.k8s.io", "apiregistration.k8s.io",
	"authentication.k8s.io", "authorization.k8s.io", "certificates.k8s.io", "coordination.k8s.io",
	"discovery.k8s.io", "events.k8s.io", "flowcontrol.apiserver.k8s.io", "internal.apiserver.k8s.io",
	"lifecycle.k8s.io", "networking.k8s.io", "node.k8s.io", "rbac.authorization.k8s.io",
	"resource.k8s.io", "scheduling.k8s.io", "storage.k8s.io", "storagemigration.k8s.io",
)

// IsBuiltIn reports whether Kubernetes itself defines the kinds of an API group.
func IsBuiltIn(group string) bool { return builtInGroups.Has(group) }
