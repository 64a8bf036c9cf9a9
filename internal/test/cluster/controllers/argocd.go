package controllers

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	testcluster "github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/program"
)

// ArgoCDNamespace holds Argo CD's settings, projects and Applications.
const ArgoCDNamespace = "argocd"

// Argo CD's processes. There is no API server.
const (
	ApplicationController    Name = "argocd-application-controller"
	ApplicationSetController Name = "argocd-applicationset-controller"
	RepoServer               Name = "argocd-repo-server"
	redis                    Name = "redis"
)

const (
	argoGroup      = "argoproj.io"
	argoAPIVersion = argoGroup + "/v1alpha1"
)

// ArgoCDOptions change a stock installation.
type ArgoCDOptions struct {
	// CACertificates are passed to Trust.
	CACertificates []string
}

// ArgoCD is a running Argo CD, to which https://kubernetes.default.svc is the test cluster.
// It is safe for concurrent use.
type ArgoCD struct {
	*installation
	// socketDir is apart from the work directory, whose path may be too long for a socket.
	socketDir string
	trusted   []string
}

// StartArgoCD installs and runs Argo CD, with its data and logs in workDir. ctx bounds the start-up only.
// It refuses unless this process's network has only loopback.
func StartArgoCD(
	ctx context.Context, cluster *testcluster.Cluster, programsDir, workDir string, options ArgoCDOptions,
) (*ArgoCD, error) {
	interfaces, err := net.Interfaces()
	if err != nil {
		return nil, err
	}
	if err := checkOnlyLoopback(interfaces); err != nil {
		return nil, fmt.Errorf("refusing to start Argo CD: %w", err)
	}
	base, err := newInstallation(cluster, programsDir, workDir, "argocd", "git-verify-wrapper.sh", "redis-server",
		"helm", "kustomize")
	if err != nil {
		return nil, err
	}
	a := &ArgoCD{installation: base}
	if a.socketDir, err = os.MkdirTemp("", "argocd-"); err != nil {
		return nil, err
	}
	if err := a.startAll(ctx, options); err != nil {
		a.Stop()
		return nil, fmt.Errorf("starting Argo CD: %w", err)
	}
	return a, nil
}

// Stop kills the processes and waits for them. The work directory and the cluster's objects stay.
func (a *ArgoCD) Stop() {
	a.installation.Stop()
	_ = os.RemoveAll(a.socketDir)
}

// Trust adds authorities, in PEM, for git and chart servers on 127.0.0.1. It takes effect at once.
// It stands in for argocd-tls-certs-cm, which no kubelet mounts here.
func (a *ArgoCD) Trust(certificates ...string) error {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.trusted = append(a.trusted, certificates...)
	bundle := strings.Join(a.trusted, "\n")
	if strings.TrimSpace(bundle) == "" {
		return nil // an empty file is an error to Argo CD
	}
	// Renamed, so that a fetch under way never reads half of it.
	if err := os.WriteFile(a.path("tls/next"), []byte(bundle), 0o600); err != nil {
		return err
	}
	return os.Rename(a.path("tls/next"), a.path("tls/127.0.0.1"))
}

func (a *ArgoCD) startAll(ctx context.Context, options ArgoCDOptions) error {
	if err := a.readVersions(ctx); err != nil {
		return err
	}
	for _, dir := range []string{"tls", "ssh", "plugins"} {
		if err := os.MkdirAll(a.path(dir), 0o700); err != nil {
			return err
		}
	}
	if err := a.Trust(options.CACertificates...); err != nil {
		return err
	}
	a.env = append(a.env,
		"ARGOCD_FAKE_IN_CLUSTER=true", // KUBECONFIG stands for the pod's service account
		"ARGOCD_APP_CONF_PATH="+a.workDir,
		"ARGOCD_TLS_DATA_PATH="+a.path("tls"),
		"ARGOCD_SSH_DATA_PATH="+a.path("ssh"),
		"ARGOCD_PLUGINSOCKFILEPATH="+a.path("plugins"),
		"ARGOCD_ASK_PASS_SOCK="+filepath.Join(a.socketDir, "ask-pass"),
		"ARGOCD_GPG_ENABLED=false",
		"ARGOCD_RECONCILIATION_JITTER=0s",
		"ARGOCD_SYNC_WAVE_DELAY=0",
		"GIT_CONFIG_NOSYSTEM=1",
	)

	if err := a.installCRDs(ctx, argoGroup); err != nil {
		return err
	}
	if err := a.apply(ctx, argoSettings(rand.Text())...); err != nil {
		return err
	}
	return a.startProcesses(ctx)
}

func (a *ArgoCD) readVersions(ctx context.Context) error {
	for name, args := range map[string][]string{
		"argocd":       {"version", "--client", "--short"},
		"redis-server": {"--version"},
		"helm":         {"version"},
		"kustomize":    {"version"},
	} {
		version, err := program.Version(ctx, a.program(name), args...)
		if err != nil {
			return err
		}
		a.versions[name] = version.String()
	}
	return nil
}

func (a *ArgoCD) startProcesses(ctx context.Context) error {
	cache, err := freeAddress()
	if err != nil {
		return err
	}
	err = a.add(ctx, &component{
		name: redis, program: "redis-server", ready: []check{listens(cache)},
		args: []string{"--bind", "127.0.0.1", "--port", strconv.Itoa(cache.Port), "--save", ""},
	})
	if err != nil {
		return err
	}
	repos, err := freeAddress()
	if err != nil {
		return err
	}
	// Argo CD cannot turn most of its other listeners off. Port 0 gives them a free one.
	return a.add(ctx,
		argoComponent(RepoServer, []check{listens(repos)},
			"--redis="+cache.String(), "--address=127.0.0.1", "--port="+strconv.Itoa(repos.Port),
			"--disable-tls", "--client-ca-path=", "--metrics-address=127.0.0.1", "--metrics-port=0"),
		argoComponent(ApplicationController,
			a.reconciles(argoAPIVersion, "Application", ArgoCDNamespace,
				map[string]any{"project": "none", "destination": map[string]any{}}),
			"--namespace="+ArgoCDNamespace, "--redis="+cache.String(),
			"--repo-server="+repos.String(), "--repo-server-plaintext", "--metrics-port=0"),
		argoComponent(ApplicationSetController,
			a.reconciles(argoAPIVersion, "ApplicationSet", ArgoCDNamespace, emptyApplicationSet()),
			"--namespace="+ArgoCDNamespace, "--argocd-repo-server="+repos.String(), "--repo-server-plaintext",
			"--metrics-addr=0", "--probe-addr=0", "--webhook-addr=127.0.0.1:0"),
	)
}

func argoComponent(name Name, ready []check, args ...string) *component {
	return &component{
		name:    name,
		program: "argocd",
		args:    args,
		env:     []string{"ARGOCD_BINARY_NAME=" + string(name)},
		ready:   ready,
	}
}
