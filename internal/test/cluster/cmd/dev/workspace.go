package main

import (
	"context"
	"fmt"
	"path/filepath"

	testcluster "github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/gitserver"
)

// generatedDir holds all that a workspace overwrites. The rest of its directory is the user's.
const generatedDir = ".sandbox"

// workspace is a Terraform configuration with the provider, a cluster and a repository to run against.
type workspace struct {
	dir       string
	terraform string
	kubectl   string
	cliConfig string
	cluster   *testcluster.Cluster
	git       *gitserver.Server
	repo      *gitserver.Repo
}

// start brings up the workspace in w.dir. Call stop even if it fails.
func (w *workspace) start(ctx context.Context) (err error) {
	if w.terraform, err = testcluster.Program(ctx, "terraform"); err != nil {
		return err
	}
	if w.kubectl, err = testcluster.Program(ctx, "kubectl"); err != nil {
		return err
	}
	fmt.Println("Building the provider (minutes, the first time)")
	if w.cliConfig, err = testcluster.BuildProvider(ctx, w.generated("provider")); err != nil {
		return err
	}
	fmt.Println("Starting a Kubernetes control plane and a git server on 127.0.0.1")
	if w.cluster, err = testcluster.Start(ctx, w.generated("cluster")); err != nil {
		return err
	}
	if w.git, err = gitserver.Start(filepath.Join(w.dir, "git")); err != nil {
		return err
	}
	if w.repo, err = w.git.NewRepo("deploy"); err != nil {
		return err
	}
	if err := commitStarterChart(w.repo); err != nil {
		return err
	}
	return writeStarterConfiguration(w.dir)
}

func (w *workspace) stop() {
	if w.git != nil {
		w.git.Stop()
	}
	if w.cluster != nil {
		w.cluster.Stop()
	}
}

func (w *workspace) generated(name string) string { return filepath.Join(w.dir, generatedDir, name) }

type variable struct{ name, value string }

// environment points Terraform and kubectl at the workspace.
func (w *workspace) environment() []variable {
	return []variable{
		{"KUBECONFIG", w.cluster.Kubeconfig},
		{"KUBECACHEDIR", w.generated("kubectl-cache")},
		{"KUBE_CONFIG_PATH", w.cluster.Kubeconfig},
		{"TF_CLI_CONFIG_FILE", w.cliConfig},
		{"TF_VAR_kubeconfig", w.cluster.Kubeconfig},
		{"TF_VAR_repo_url", w.repo.HTTPSURL()},
		{"TF_VAR_repo_ca_certificate", w.git.CACertificate},
		{"TF_VAR_cache_dir", w.generated("source-cache")},
	}
}
