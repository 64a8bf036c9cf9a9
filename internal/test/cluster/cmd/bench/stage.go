package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/client-go/tools/clientcmd"

	testcluster "github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/apiproxy"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/chartserver"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/program"
)

// stage is what the rows are measured on.
type stage struct {
	options
	dir                       string
	terraform, helm, provider string
	charts                    *chartserver.Server

	cluster *testcluster.Cluster
	proxy   *apiproxy.Proxy
	// deployed holds the usual applications that are in the cluster, by tool.
	deployed map[tool]*workspace
	// names counts the directories and prefixes that were handed out.
	names int
}

const cliConfig = `provider_installation {
  dev_overrides {
    "terraformprovidergitops/gitops" = %q
    "hashicorp/helm"       = %q
  }
}
`

// start prepares all but the cluster. Call stop even if it fails.
func (s *stage) start(ctx context.Context) (err error) {
	if s.dir, err = os.MkdirTemp("", "gitops-bench-"); err != nil {
		return err
	}
	if s.terraform, err = testcluster.Program(ctx, "terraform"); err != nil {
		return err
	}
	if s.helm, err = testcluster.Program(ctx, "helm"); err != nil {
		return err
	}
	peer, err := program.Provider(ctx, "helm")
	if err != nil {
		return err
	}
	if _, err := testcluster.BuildProvider(ctx, s.path("provider")); err != nil {
		return err
	}
	s.provider = s.path("provider/terraform-provider-gitops")
	overrides := fmt.Appendf(nil, cliConfig, s.path("provider"), peer)
	if err := os.WriteFile(s.path("bench.tfrc"), overrides, 0o644); err != nil {
		return err
	}
	if s.charts, err = chartserver.StartRepository(chartserver.Options{Anonymous: true, PlainHTTP: true}); err != nil {
		return err
	}
	for _, chart := range []map[string]string{shopChart(), stackChart(), bulkChart()} {
		if err := s.charts.Publish(chart); err != nil {
			return err
		}
	}
	return nil
}

func (s *stage) stop() {
	s.stopCluster()
	if s.charts != nil {
		s.charts.Stop()
	}
	_ = os.RemoveAll(s.dir)
}

func (s *stage) path(name string) string { return filepath.Join(s.dir, filepath.FromSlash(name)) }

// newName returns a name that nothing on the stage has had.
func (s *stage) newName() string {
	s.names++
	return fmt.Sprintf("run%d", s.names)
}

// newCluster replaces the cluster, so that no row pays for the objects of another.
func (s *stage) newCluster(ctx context.Context) (err error) {
	s.stopCluster()
	if s.cluster, err = testcluster.Start(ctx, s.path(s.newName())); err != nil {
		return err
	}
	if s.proxy, err = apiproxy.Start(s.cluster.Host, s.cluster.CACertificate); err != nil {
		return err
	}
	config, err := clientcmd.LoadFromFile(s.cluster.Kubeconfig)
	if err != nil {
		return err
	}
	for _, cluster := range config.Clusters {
		cluster.Server, cluster.CertificateAuthorityData = s.proxy.URL, []byte(s.proxy.CACertificate)
	}
	return clientcmd.WriteToFile(*config, s.path(proxiedKubeconfig))
}

const proxiedKubeconfig = "proxied.kubeconfig"

func (s *stage) stopCluster() {
	if s.proxy != nil {
		s.proxy.Stop()
	}
	if s.cluster != nil {
		s.cluster.Stop()
	}
	s.cluster, s.proxy, s.deployed = nil, nil, map[tool]*workspace{}
}

// command runs in dir, with its caches there too, and with none of the user's clusters or settings.
func (s *stage) command(ctx context.Context, dir, program string, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, program, args...)
	command.Dir = dir
	command.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		startsWith := func(prefix string) bool { return strings.HasPrefix(variable, prefix) }
		return slices.ContainsFunc([]string{"KUBE", "TF_", "HELM_", "GIT_", "XDG_"}, startsWith)
	})
	command.Env = append(command.Env, "HOME="+filepath.Join(dir, ".home"), "TF_CLI_CONFIG_FILE="+s.path("bench.tfrc"),
		"CHECKPOINT_DISABLE=1")
	return command
}

func writeFiles(dir string, files map[string]string) error {
	for name, content := range files {
		path := filepath.Join(dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			return err
		}
	}
	return nil
}
