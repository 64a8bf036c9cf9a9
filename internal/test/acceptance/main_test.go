package acceptance

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	testcluster "github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/controllers"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/gitserver"
)

// What all tests share.
var (
	home      *testcluster.Cluster
	gitServer *gitserver.Server
	programs  = map[string]string{}
	// second starts, on first use, another whole control plane.
	second func() (*testcluster.Cluster, error)
)

func TestMain(m *testing.M) {
	code, err := run(m)
	if err != nil {
		fmt.Fprintln(os.Stderr, "setting up:", err)
		code = 1
	}
	os.Exit(code)
}

func run(m *testing.M) (int, error) {
	// Property tests are repeatable and short, unless the command line asks for more.
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "8", "rapid.shrinktime": "10s", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			return 0, err
		}
	}
	flag.Parse()
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "gitops-acceptance-")
	if err != nil {
		return 0, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	for _, name := range []string{"terraform", "tofu", "kubectl"} {
		if programs[name], err = testcluster.Program(ctx, name); err != nil {
			return 0, err
		}
	}
	cliConfig, err := testcluster.BuildProvider(ctx, filepath.Join(dir, "provider"))
	if err != nil {
		return 0, err
	}
	if err := setEnvironment(cliConfig); err != nil {
		return 0, err
	}
	if realControllers, err = controllers.FromEnvironment(); err != nil {
		return 0, err
	}
	if gitServer, err = gitserver.StartOn(filepath.Join(dir, "git"), realControllers.Address); err != nil {
		return 0, err
	}
	defer gitServer.Stop()
	if home, err = testcluster.Start(ctx, filepath.Join(dir, "home")); err != nil {
		return 0, err
	}
	defer home.Stop()
	stopSecond := func() {}
	defer func() { stopSecond() }()
	second = sync.OnceValues(func() (*testcluster.Cluster, error) {
		cluster, err := testcluster.Start(ctx, filepath.Join(dir, "second"))
		if err == nil {
			stopSecond = cluster.Stop
		}
		return cluster, err
	})
	defer prepareHandover(ctx, filepath.Join(dir, "handover"))()
	return m.Run(), nil
}

// setEnvironment also keeps the tests away from any cluster that the developer has configured.
func setEnvironment(cliConfig string) error {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "KUBE") || strings.HasPrefix(name, "TF_") {
			if err := os.Unsetenv(name); err != nil {
				return err
			}
		}
	}
	for name, value := range map[string]string{
		"TF_ACC": "1", "TF_ACC_TERRAFORM_PATH": programs["terraform"],
		"TF_CLI_CONFIG_FILE": cliConfig, "TF_IN_AUTOMATION": "1", "TF_CLI_ARGS": "-no-color", "CHECKPOINT_DISABLE": "1",
		// Making keys and collecting garbage are a third of a short command's time.
		"TF_DISABLE_PLUGIN_TLS": "1", "GOGC": "300",
	} {
		if err := os.Setenv(name, value); err != nil {
			return err
		}
	}
	return nil
}

func secondCluster(t *testing.T) *testcluster.Cluster {
	t.Helper()
	cluster, err := second()
	if err != nil {
		t.Fatal(err)
	}
	return cluster
}
