package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan/pin"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/admit"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source/download"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// rendering holds the options of both commands that render.
type rendering struct {
	kubeVersion, helmVersion, cacheDir                    string
	apiVersions, exclude, overrides, clusterFiles, tokens []string
	openURLs                                              []string
	installation                                          installation
}

func (r *rendering) declare(flags *pflag.FlagSet) {
	flags.StringArrayVar(&r.overrides, "override", nil, "read a repository from a directory, as `URL=DIR`")
	flags.StringSliceVar(&r.exclude, "exclude", nil,
		"do not render the applications and sets whose name matches `GLOB`")
	flags.StringVar(&r.kubeVersion, "kube-version", "", "the Kubernetes `VERSION` that charts see")
	flags.StringVar(&r.helmVersion, "helm-version", string(spec.Helm4), "render charts with Helm `VERSION`, v3 or v4")
	flags.StringSliceVar(&r.apiVersions, "api-versions", nil,
		"an `API` that charts see, as group/version or group/version/Kind")
	flags.StringArrayVar(&r.clusterFiles, "clusters", nil,
		"a `FILE` of Argo CD's cluster Secrets, for the clusters generator")
	flags.StringArrayVar(&r.tokens, "token", nil,
		"log in to repositories and Git hosts with the token in an environment variable, as `URL=VARIABLE`")
	flags.StringArrayVar(&r.openURLs, "allow-url", nil,
		"fetch the files below a `PREFIX` over http, or from an address that is not public")
	r.installation.declare(flags)
	flags.StringVar(&r.cacheDir, "cache-dir", "",
		"keep repositories and charts in `DIR` (default: the provider's cache)")
}

// newRun returns a run that reaches no cluster.
func (r *rendering) newRun(p Process) (*plan.Run, error) {
	if _, err := version.ParseGeneric(r.kubeVersion); r.kubeVersion != "" && err != nil {
		return nil, fmt.Errorf("--kube-version is %q, not a version such as 1.34", r.kubeVersion)
	}
	if r.helmVersion != "" && !slices.Contains(spec.HelmVersionNames, r.helmVersion) {
		return nil, fmt.Errorf("--helm-version is %q, not v3 or v4", r.helmVersion)
	}
	if err := checkGlobs(r.exclude); err != nil {
		return nil, err
	}
	for _, prefix := range r.openURLs {
		if _, err := download.ParsePrefix(prefix); err != nil {
			return nil, fmt.Errorf("--allow-url %s: %w", source.Redact(prefix), err)
		}
	}
	installation, err := r.installation.read(p)
	if err != nil {
		return nil, err
	}
	options := plan.Options{OpenURLs: r.openURLs, Installation: installation}
	if r.cacheDir != "" {
		options.CacheDir = p.path(r.cacheDir)
	}
	for _, override := range r.overrides {
		url, dir, _ := strings.Cut(override, "=")
		if url == "" || dir == "" {
			return nil, fmt.Errorf("--override is %q, not URL=DIR", source.Redact(override))
		}
		if !isDirectory(p.path(dir)) {
			return nil, fmt.Errorf("--override: %s is not a directory", dir)
		}
		options.Overrides = append(options.Overrides, pin.Override{RepoURL: url, Path: p.path(dir)})
	}
	for _, token := range r.tokens {
		// What follows the sign is not repeated, in case it is the token itself.
		url, variable, _ := strings.Cut(token, "=")
		if os.Getenv(variable) == "" {
			return nil, errors.New("--token takes URL=VARIABLE, with the name of an environment variable that is set")
		}
		login := source.Credential{URL: url, Password: os.Getenv(variable)}
		options.Repositories = append(options.Repositories, login)
	}
	run := plan.NewRun(cluster.NewFleet(cluster.Connection{}, nil), options)
	run.Command = &pin.Command{}
	for _, file := range r.clusterFiles {
		clusters, err := p.readClusters(file)
		if err != nil {
			return nil, fmt.Errorf("--clusters: %w", err)
		}
		run.Command.Clusters = append(run.Command.Clusters, clusters...)
	}
	return run, nil
}

func (p Process) readClusters(file string) (clusters []spec.Cluster, err error) {
	manifests, err := p.readManifests(file)
	if err == nil {
		_, err = admit.Manifests(manifests)
	}
	for _, manifest := range manifests {
		if known, isCluster := spec.ClusterFromSecret(manifest.Unstructured); isCluster {
			clusters = append(clusters, known)
		}
	}
	if err == nil && len(clusters) == 0 {
		err = hint.With(fmt.Errorf("%s holds no cluster Secret", file),
			"Each needs the label %s=%s, and the keys name and server. Its config is not needed.",
			spec.SecretTypeLabel, spec.ClusterSecretType)
	}
	return clusters, err
}

func isDirectory(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func (r *rendering) render(ctx context.Context, run *plan.Run, root tree.Root) (*plan.Rendering, error) {
	root.Exclude = slices.Clone(r.exclude)
	input := plan.Input{Root: root, KubeVersion: r.kubeVersion, APIVersions: r.apiVersions, Offline: true}
	input.HelmVersion = cmp.Or(spec.HelmVersion(r.helmVersion), spec.Helm4)
	return run.Render(ctx, input, plan.Memory{})
}
