package controllers

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/testcluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/testcluster/controllers/standin"
)

// Provided is whatever answers for Argo CD or for Flux on a cluster.
type Provided struct {
	// Description says what runs, for the test's output.
	Description string
	// Stop ends it. The cluster's objects stay.
	Stop func()
}

// AreReal reports whether the real controllers are provided, and not their stand-ins.
func AreReal() bool { return os.Getenv(Variable) != "" }

// ProvideArgoCD starts Argo CD for the objects in [ArgoCDNamespace]. It trusts the authorities, which are in PEM.
func ProvideArgoCD(ctx context.Context, cluster *testcluster.Cluster, workDir string, authorities []string) (Provided, error) {
	if !AreReal() {
		return provideStandIn(ctx, cluster, workDir, authorities, standin.ArgoCD, argoSettings(""))
	}
	argo, err := StartArgoCD(ctx, cluster, os.Getenv(Variable), workDir, ArgoCDOptions{CACertificates: authorities})
	if err != nil {
		return Provided{}, err
	}
	return Provided{Description: describeReal("Argo CD", argo.Versions()), Stop: argo.Stop}, nil
}

// ProvideFlux starts Flux for the objects in [FluxNamespace]. It trusts the authorities, which are in PEM.
func ProvideFlux(ctx context.Context, cluster *testcluster.Cluster, workDir string, authorities []string) (Provided, error) {
	if !AreReal() {
		return provideStandIn(ctx, cluster, workDir, authorities, standin.Flux, []*unstructured.Unstructured{newObject("v1", "Namespace", "", FluxNamespace, nil)})
	}
	flux, err := StartFlux(ctx, cluster, os.Getenv(Variable), workDir, FluxOptions{CACertificates: authorities})
	if err != nil {
		return Provided{}, err
	}
	return Provided{Description: describeReal("Flux", flux.Versions()), Stop: flux.Stop}, nil
}

func provideStandIn(ctx context.Context, cluster *testcluster.Cluster, workDir string, authorities []string,
	product standin.Product, settings []*unstructured.Unstructured,
) (Provided, error) {
	base := &installation{}
	if err := base.connect(cluster); err != nil {
		return Provided{}, err
	}
	crds, err := product.CRDs()
	if err != nil {
		return Provided{}, err
	}
	if err := base.serve(ctx, crds); err != nil {
		return Provided{}, err
	}
	if err := base.apply(ctx, settings...); err != nil {
		return Provided{}, err
	}
	origin, err := product.RecordedFrom()
	if err != nil {
		return Provided{}, err
	}
	stop, err := product.Start(ctx, cluster, workDir, authorities)
	return Provided{Description: "a stand-in, which plays statuses recorded from " + origin, Stop: stop}, err
}

func describeReal(product string, versions map[string]string) string {
	var programs []string
	for _, name := range slices.Sorted(maps.Keys(versions)) {
		programs = append(programs, name+" "+versions[name])
	}
	return fmt.Sprintf("the real %s (%s)", product, strings.Join(programs, ", "))
}
