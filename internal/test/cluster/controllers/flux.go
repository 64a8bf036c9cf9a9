package controllers

import (
	"context"
	"debug/buildinfo"
	"fmt"
	"os"
	"slices"
	"strings"

	testcluster "github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster"
)

// FluxNamespace is Flux's own, and the only one that its controllers watch.
const FluxNamespace = "flux-system"

// Flux's processes.
const (
	SourceController    Name = "source-controller"
	HelmController      Name = "helm-controller"
	KustomizeController Name = "kustomize-controller"
)

var fluxPrograms = []string{string(SourceController), string(HelmController), string(KustomizeController)}

// FluxOptions change a stock installation.
type FluxOptions struct {
	// CACertificates, in PEM, are trusted like public authorities. A server that
	// starts later needs its own in a Secret, as ca.crt.
	CACertificates []string
}

// Flux is a running Flux. It is safe for concurrent use.
type Flux struct{ *installation }

// StartFlux installs and runs Flux, with its data and logs in workDir. ctx bounds the start-up only.
func StartFlux(
	ctx context.Context, cluster *testcluster.Cluster, programsDir, workDir string, options FluxOptions,
) (*Flux, error) {
	base, err := newInstallation(cluster, programsDir, workDir, fluxPrograms...)
	if err != nil {
		return nil, err
	}
	f := &Flux{base}
	if err := f.startAll(ctx, options); err != nil {
		f.Stop()
		return nil, fmt.Errorf("starting Flux: %w", err)
	}
	return f, nil
}

func (f *Flux) startAll(ctx context.Context, options FluxOptions) error {
	for _, name := range fluxPrograms {
		f.versions[name] = fluxVersion(f.program(name))
	}
	if err := os.MkdirAll(f.path("artifacts"), 0o700); err != nil {
		return err
	}
	authorities := strings.Join(options.CACertificates, "\n")
	if err := os.WriteFile(f.path("ca.crt"), []byte(authorities), 0o600); err != nil {
		return err
	}
	f.env = append(f.env, "RUNTIME_NAMESPACE="+FluxNamespace, "SSL_CERT_FILE="+f.path("ca.crt"))

	groups := []string{"source.toolkit.fluxcd.io", "helm.toolkit.fluxcd.io", "kustomize.toolkit.fluxcd.io"}
	if err := f.installCRDs(ctx, groups...); err != nil {
		return err
	}
	if err := f.apply(ctx, newObject("v1", "Namespace", "", FluxNamespace, nil)); err != nil {
		return err
	}
	return f.startProcesses(ctx)
}

func (f *Flux) startProcesses(ctx context.Context) error {
	storage, err := freeAddress()
	if err != nil {
		return err
	}
	shared := []string{
		"--metrics-addr=0", "--health-addr=0", "--watch-all-namespaces=false", "--interval-jitter-percentage=0",
	}
	// A suspended object gets a finalizer, and fetches nothing.
	reconciles := func(apiVersion, kind string, spec map[string]any) []check {
		spec["suspend"], spec["interval"] = true, "1h"
		return f.reconciles(apiVersion, kind, FluxNamespace, spec)
	}
	nowhere := map[string]any{"url": "https://127.0.0.1/none"}
	sourcesWork := reconciles("source.toolkit.fluxcd.io/v1", "GitRepository", nowhere)
	return f.add(ctx,
		&component{
			name: SourceController, program: string(SourceController),
			args: slices.Concat(shared, []string{
				"--storage-path=" + f.path("artifacts"), "--storage-addr=" + storage.String(),
				"--storage-adv-addr=" + storage.String(),
			}),
			ready: append(sourcesWork, listens(storage)),
		},
		&component{
			name: HelmController, program: string(HelmController), args: shared,
			ready: reconciles("helm.toolkit.fluxcd.io/v2", "HelmRelease", map[string]any{
				"chartRef": map[string]any{"kind": "OCIRepository", "name": "none"},
			}),
		},
		&component{
			name: KustomizeController, program: string(KustomizeController), args: shared,
			ready: reconciles("kustomize.toolkit.fluxcd.io/v1", "Kustomization", map[string]any{
				"sourceRef": map[string]any{"kind": "GitRepository", "name": "none"}, "prune": false,
			}),
		},
	)
}

// fluxVersion reads a controller's build, since none prints its version. Each is released with its API module.
func fluxVersion(path string) string {
	if build, err := buildinfo.ReadFile(path); err == nil {
		for _, module := range build.Deps {
			if module.Path == build.Main.Path+"/api" {
				return strings.TrimPrefix(module.Version, "v")
			}
		}
	}
	return "unknown"
}
