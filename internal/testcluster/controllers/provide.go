package controllers

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/testcluster"
)

// Provided is whatever answers for Argo CD or for Flux on a cluster.
type Provided struct {
	// Description says what runs, for the test's output.
	Description string
	// Stop ends it. The cluster's objects stay.
	Stop func()
}

// AreReal reports whether the real controllers are provided.
func AreReal() bool { return os.Getenv(Variable) != "" }

// ProvideArgoCD starts Argo CD for the objects in [ArgoCDNamespace]. It trusts the authorities, which are in PEM.
func ProvideArgoCD(ctx context.Context, cluster *testcluster.Cluster, workDir string, authorities []string) (Provided, error) {
	argo, err := StartArgoCD(ctx, cluster, os.Getenv(Variable), workDir, ArgoCDOptions{CACertificates: authorities})
	if err != nil {
		return Provided{}, err
	}
	return Provided{Description: describeReal("Argo CD", argo.Versions()), Stop: argo.Stop}, nil
}

// ProvideFlux starts Flux for the objects in [FluxNamespace]. It trusts the authorities, which are in PEM.
func ProvideFlux(ctx context.Context, cluster *testcluster.Cluster, workDir string, authorities []string) (Provided, error) {
	flux, err := StartFlux(ctx, cluster, os.Getenv(Variable), workDir, FluxOptions{CACertificates: authorities})
	if err != nil {
		return Provided{}, err
	}
	return Provided{Description: describeReal("Flux", flux.Versions()), Stop: flux.Stop}, nil
}

func describeReal(product string, versions map[string]string) string {
	var programs []string
	for _, name := range slices.Sorted(maps.Keys(versions)) {
		programs = append(programs, name+" "+versions[name])
	}
	return fmt.Sprintf("the real %s (%s)", product, strings.Join(programs, ", "))
}
