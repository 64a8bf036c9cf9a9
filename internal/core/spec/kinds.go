package spec

import (
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// ArgoCDVersion is the API version of Argo CD's kinds.
const ArgoCDVersion = "v1alpha1"

// ArgoCDFinalizer has Argo CD delete an Application's objects with it. A suffix may name the propagation.
const ArgoCDFinalizer = "resources-finalizer.argocd.argoproj.io"

// IsArgoCDFinalizer reports whether a finalizer is a form of ArgoCDFinalizer.
func IsArgoCDFinalizer(finalizer string) bool { return strings.HasPrefix(finalizer, ArgoCDFinalizer) }

// The kinds that are handed to Flux.
var (
	GitRepository  = schema.GroupVersionKind{Group: fluxSources, Version: "v1", Kind: "GitRepository"}
	OCIRepository  = schema.GroupVersionKind{Group: fluxSources, Version: "v1", Kind: "OCIRepository"}
	HelmRepository = schema.GroupVersionKind{Group: fluxSources, Version: "v1", Kind: "HelmRepository"}
	HelmChart      = schema.GroupVersionKind{Group: fluxSources, Version: "v1", Kind: "HelmChart"}
	HelmRelease    = schema.GroupVersionKind{Group: "helm.toolkit.fluxcd.io", Version: "v2", Kind: "HelmRelease"}
	Kustomization  = schema.GroupVersionKind{Group: "kustomize.toolkit.fluxcd.io", Version: "v1", Kind: "Kustomization"}
)

const fluxSources = "source.toolkit.fluxcd.io"

// IsFluxConsumer reports whether a kind is one of the two by which Flux applies objects.
func IsFluxConsumer(kind schema.GroupKind) bool {
	return kind == HelmRelease.GroupKind() || kind == Kustomization.GroupKind()
}

// IsNodeKind reports whether a kind is Application or ApplicationSet.
func IsNodeKind(kind schema.GroupKind) bool { return kind == ApplicationKind || kind == SetKind }

// ApplicationKind is Argo CD's Application.
var ApplicationKind = schema.GroupKind{Group: "argoproj.io", Kind: "Application"}

// SetKind is Argo CD's ApplicationSet.
var SetKind = schema.GroupKind{Group: "argoproj.io", Kind: "ApplicationSet"}
