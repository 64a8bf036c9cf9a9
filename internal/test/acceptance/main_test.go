package acceptance

import (
	"context"
	"errors"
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
	// providerPath is the provider that this run has built.
	providerPath string
	// second starts, on first use, another whole control plane.
	second func() (*testcluster.Cluster, error)
)

func TestMain(m *testing.M) {
	code, err := run(m)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		code = 1
	}
	os.Exit(code)
}

func run(m *testing.M) (int, error) {
	// Property tests are short, unless the command line asks for more.
	defaults := map[string]string{"rapid.checks": "4", "rapid.shrinktime": "10s", "rapid.nofailfile": "true"}
	for name, value := range defaults {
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
	if realControllers, err = controllers.FromEnvironment(); err != nil {
		return 0, err
	}
	providerPath = filepath.Join(dir, "provider", "terraform-provider-gitops")
	cliConfig, err := testcluster.BuildProvider(ctx, filepath.Dir(providerPath), buildFlags()...)
	if err != nil {
		return 0, err
	}
	if gitServer, err = gitserver.StartOn(filepath.Join(dir, "git"), realControllers.Address); err != nil {
		return 0, err
	}
	defer gitServer.Stop()
	if err := setEnvironment(dir, cliConfig); err != nil {
		return 0, err
	}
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
	code := m.Run()
	return code, racesOfTheProvider(dir)
}

// buildFlags shorten the provider's long waits, unless the provider or its controllers are too slow for that.
func buildFlags() []string {
	// Without symbols the link takes half the time. Stack traces do not need them.
	const stripped = "-ldflags=-s -w"
	const speedup = "github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/pace.speedup"
	switch {
	case detectsRaces:
		return []string{"-race", stripped}
	case realControllers.AreReal():
		return []string{stripped}
	}
	return []string{stripped + " -X " + speedup + "=3"}
}

// raceReports starts the name of the file in which a provider process reports its data races.
const raceReports = "race"

func racesOfTheProvider(dir string) error {
	paths, err := filepath.Glob(filepath.Join(dir, raceReports+".*"))
	for _, path := range paths {
		report, readErr := os.ReadFile(path)
		err = errors.Join(err, readErr, fmt.Errorf("the provider has a data race:\n%s", report))
	}
	return err
}

// gitConfig stands in for the developer's. The servers of the tests bring their own authorities, and
// reading the system's is most of the time that git takes for a request.
func gitConfig(dir string) (path string, err error) {
	noAuthorities := filepath.Join(dir, "no-authorities")
	if err := os.Mkdir(noAuthorities, 0o700); err != nil {
		return "", err
	}
	path = filepath.Join(dir, "gitconfig")
	config := fmt.Sprintf("[http]\nsslCAPath = %q\n[core]\nfsync = none\n", noAuthorities) + gitServer.ShortcutConfig()
	return path, os.WriteFile(path, []byte(config), 0o600)
}

// setEnvironment also keeps the tests away from any cluster that the developer has configured.
func setEnvironment(dir, cliConfig string) error {
	git, err := gitConfig(dir)
	if err != nil {
		return err
	}
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		if strings.HasPrefix(name, "KUBE") || strings.HasPrefix(name, "TF_") {
			if err := os.Unsetenv(name); err != nil {
				return err
			}
		}
	}
	// The tests fill the cores with processes. A second thread in each only costs CPU time, except to find races,
	// and except for an API server that has to take the real controllers' large CRDs within its timeout.
	threads := "1"
	if detectsRaces || realControllers.AreReal() {
		threads = ""
	}
	for name, value := range map[string]string{
		"TF_ACC": "1", "TF_ACC_TERRAFORM_PATH": programs["terraform"],
		"TF_CLI_CONFIG_FILE": cliConfig, "TF_IN_AUTOMATION": "1", "TF_CLI_ARGS": "-no-color", "CHECKPOINT_DISABLE": "1",
		// Making keys and collecting garbage are a third of a short command's time.
		"TF_DISABLE_PLUGIN_TLS": "1", "GOGC": "off", "GOMEMLIMIT": "512MiB", "GOMAXPROCS": threads,
		"GIT_CONFIG_GLOBAL": git,
		"GORACE":            "atexit_sleep_ms=0 log_path=" + filepath.Join(dir, raceReports),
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
