// Package spec is the one model of an application. HCL attributes and Argo CD
// manifests both become these types; the JSON names are Argo CD's.
package spec

import "github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"

// The names under which Argo CD knows the cluster it runs in.
const (
	HomeClusterName   = "in-cluster"
	HomeClusterServer = "https://kubernetes.default.svc"
)

// Application is a set of sources and the place where their objects go.
type Application struct {
	Name string `json:"name"`
	// Namespace is the namespace of the application's manifest, if it has one.
	Namespace         string             `json:"namespace,omitempty"`
	Project           string             `json:"project,omitempty"`
	Destination       Destination        `json:"destination"`
	Sources           []Source           `json:"sources"`
	IgnoreDifferences []IgnoreDifference `json:"ignoreDifferences,omitempty"`
	Policy            Policy             `json:"policy"`
	// Flux is set for one of Flux's objects, and is what is rendered. Its one source then only says what it reads.
	Flux *FluxBuild `json:"-"`
	// HasNamespaceMetadata reports a managedNamespaceMetadata, which only Argo CD itself applies.
	HasNamespaceMetadata bool `json:"-"`
	// Idle are the other fields of its manifest that are not acted on.
	Idle []IdleField `json:"-"`
}

// Digest identifies all of the application, also what has no JSON name.
func (a Application) Digest() string {
	if a.Flux != nil {
		return object.Digest([]any{a, a.Flux})
	}
	return object.Digest([]any{a, extrasOf(a.Sources)})
}

// Releases names the Helm releases that the application's sources would be, and their namespace.
func (a Application) Releases() string {
	names := a.Destination.DefaultNamespace()
	for _, source := range a.Sources {
		if source.Helm != nil && source.Helm.ReleaseName != "" {
			names += "/" + source.Helm.ReleaseName
		} else {
			names += "/" + a.Name
		}
	}
	return names
}

// Destination is a cluster, by name or by server, and a default namespace in it.
type Destination struct {
	Name      string `json:"name,omitempty"`
	Server    string `json:"server,omitempty"`
	Namespace string `json:"namespace,omitempty"`
}

// IsHome reports whether the destination is the provider's own cluster.
func (d Destination) IsHome() bool {
	namesHome := d.Name == "" || d.Name == HomeClusterName
	servesHome := d.Server == "" || SameServer(d.Server, HomeClusterServer)
	return namesHome && servesHome
}

// DefaultNamespace is where namespaced objects go that name no namespace.
func (d Destination) DefaultNamespace() string {
	if d.Namespace == "" {
		return "default"
	}
	return d.Namespace
}

// IgnoreDifference names fields that the cluster, not the source, decides once
// their object exists.
type IgnoreDifference struct {
	Group                 string   `json:"group,omitempty"`
	Kind                  string   `json:"kind"`
	Name                  string   `json:"name,omitempty"`
	Namespace             string   `json:"namespace,omitempty"`
	JSONPointers          []string `json:"jsonPointers,omitempty"`
	JQPathExpressions     []string `json:"jqPathExpressions,omitempty"`
	ManagedFieldsManagers []string `json:"managedFieldsManagers,omitempty"`
}
