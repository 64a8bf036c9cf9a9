package controllers

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	testcluster "github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/chartserver"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/controllers/standin"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/gitserver"
)

// Provided is whatever answers for Argo CD or for Flux on a cluster.
type Provided struct {
	// Description says what runs, for the test's output.
	Description string
	// Stop ends it. The cluster's objects stay.
	Stop func()
}

// Servers are those that the controllers are to trust.
type Servers struct {
	Git    *gitserver.Server
	Charts []*chartserver.Server
}

// authorities are in PEM.
func (s Servers) authorities() []string {
	authorities := []string{s.Git.CACertificate}
	for _, server := range s.Charts {
		authorities = append(authorities, server.CACertificate)
	}
	return authorities
}

// ProvideArgoCD starts or joins whatever answers the objects in [ArgoCDNamespace]: Argo CD, or its stand-in.
func (s Setting) ProvideArgoCD(
	ctx context.Context, cluster *testcluster.Cluster, workDir string, servers Servers,
) (Provided, error) {
	switch {
	case cluster.IsBorrowed:
		return joinArgoCD(ctx, cluster, servers)
	case s.ProgramsDir == "":
		return provideStandIn(ctx, cluster, workDir, servers.authorities(), standin.ArgoCD, argoSettings(""))
	}
	argo, err := StartArgoCD(ctx, cluster, s.ProgramsDir, workDir, ArgoCDOptions{CACertificates: servers.authorities()})
	if err != nil {
		return Provided{}, err
	}
	return Provided{Description: describeReal("Argo CD", argo.Versions()), Stop: argo.Stop}, nil
}

// ArgoCDCRDs are those that ProvideArgoCD installs.
func (s Setting) ArgoCDCRDs() ([]*unstructured.Unstructured, error) {
	if s.ProgramsDir == "" {
		return standin.ArgoCD.CRDs()
	}
	return readCRDs(filepath.Join(s.ProgramsDir, "crds"), []string{argoGroup})
}

// ProvideFlux starts or joins whatever answers the objects in [FluxNamespace]: Flux, or its stand-in.
func (s Setting) ProvideFlux(
	ctx context.Context, cluster *testcluster.Cluster, workDir string, servers Servers,
) (Provided, error) {
	switch {
	case cluster.IsBorrowed:
		return joinFlux(ctx, cluster, servers)
	case s.ProgramsDir == "":
		settings := []*unstructured.Unstructured{newObject("v1", "Namespace", "", FluxNamespace, nil)}
		return provideStandIn(ctx, cluster, workDir, servers.authorities(), standin.Flux, settings)
	}
	flux, err := StartFlux(ctx, cluster, s.ProgramsDir, workDir, FluxOptions{CACertificates: servers.authorities()})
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
