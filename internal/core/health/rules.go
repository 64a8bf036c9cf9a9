package health

import (
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

// A rule returns the zero Result to leave the object to kstatus.
type rule func(live *unstructured.Unstructured, facts Facts) Result

var rules = map[schema.GroupKind]rule{
	{Kind: "PersistentVolumeClaim"}:     claim,
	{Kind: "Pod"}:                       pod,
	{Kind: "Service"}:                   service,
	{Group: "apps", Kind: "Deployment"}: deployment,
	{Group: "apps", Kind: "DaemonSet"}:  daemonSet,
	{Group: "batch", Kind: "Job"}:       job,

	{Group: "apiregistration.k8s.io", Kind: "APIService"}:   requires("Available"),
	{Group: "autoscaling", Kind: "HorizontalPodAutoscaler"}: autoscaler,

	{Group: "cert-manager.io", Kind: "Certificate"}:        certificate,
	{Group: "cert-manager.io", Kind: "CertificateRequest"}: certificateRequest,
	{Group: "cert-manager.io", Kind: "Issuer"}:             requires("Ready"),
	{Group: "cert-manager.io", Kind: "ClusterIssuer"}:      requires("Ready"),

	{Group: "external-secrets.io", Kind: "ExternalSecret"}:        externalSecret,
	{Group: "external-secrets.io", Kind: "ClusterExternalSecret"}: clusterExternalSecret,
	{Group: "external-secrets.io", Kind: "PushSecret"}:            syncedSecret,
	{Group: "external-secrets.io", Kind: "SecretStore"}:           requires("Ready"),
	{Group: "external-secrets.io", Kind: "ClusterSecretStore"}:    requires("Ready"),

	Rollout: rollout,

	{Group: gatewayGroup, Kind: "GatewayClass"}: requires("Accepted"),
	{Group: gatewayGroup, Kind: "Gateway"}:      gateway,

	{Group: "pkg.crossplane.io", Kind: "Provider"}:      requires("Installed", "Healthy"),
	{Group: "pkg.crossplane.io", Kind: "Configuration"}: requires("Installed", "Healthy"),
	{Group: "pkg.crossplane.io", Kind: "Function"}:      requires("Installed", "Healthy"),

	{Group: "apiextensions.crossplane.io", Kind: "CompositeResourceDefinition"}: compositeDefinition,
}

// ruleFor returns nil if kstatus alone decides.
func ruleFor(live *unstructured.Unstructured) rule {
	switch kind := object.KindOf(live); {
	case rules[kind] != nil:
		return rules[kind]
	case runsToAnEnd(live):
		return argoRun
	case kind.Group == gatewayGroup && strings.HasSuffix(kind.Kind, "Route"):
		return route
	case strings.HasSuffix(kind.Group, ".toolkit.fluxcd.io"):
		return fluxObject
	case isManagedResource(live), isComposite(live):
		return crossplaneResource
	case isCustom(live):
		return byConventions
	}
	return nil
}
