// Package controllers has Argo CD and Flux answer on a test cluster. Nothing here installs them.
//
// If [Variable] names a directory, they run as plain processes beside the cluster, as its administrator. It holds:
//
//	argocd, git-verify-wrapper.sh, helm, kustomize             as in Argo CD's image
//	redis-server                                               for Argo CD
//	source-controller, helm-controller, kustomize-controller   for Flux
//	crds/*.yaml                                                their CRDs
//
// If it names a kubeconfig, that cluster is borrowed, as by [testcluster.Borrow], with the Argo CD in its
// namespace argocd and the Flux in flux-system. They fetch from this machine at [AddressVariable].
//
// Without the variable, and on a cluster of the tests' own when it names a kubeconfig, stand-ins
// answer. No Deployment, pod or Lease stands for a process or a stand-in in the cluster.
package controllers

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"

	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"

	testcluster "github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster"
)

// Name is that of a process, and of its log in the work directory.
type Name string

// installation is what Argo CD and Flux have in common.
type installation struct {
	programsDir string
	workDir     string
	client      dynamic.Interface
	discovery   discovery.DiscoveryInterface
	// env is the whole environment of every process, so that the user's proxies and credentials stay out.
	env      []string
	versions map[string]string

	mutex      sync.Mutex
	components []*component
}

func newInstallation(
	cluster *testcluster.Cluster, programsDir, workDir string, programs ...string,
) (*installation, error) {
	programsDir, err := checkPrograms(programsDir, programs)
	if err != nil {
		return nil, err
	}
	if workDir, err = filepath.Abs(workDir); err != nil {
		return nil, err
	}
	i := &installation{programsDir: programsDir, workDir: workDir, versions: map[string]string{}}
	if err := os.MkdirAll(i.path("tmp"), 0o700); err != nil {
		return nil, err
	}
	i.env = []string{
		"PATH=" + programsDir + string(os.PathListSeparator) + os.Getenv("PATH"),
		"HOME=" + workDir,
		"TMPDIR=" + i.path("tmp"),
		"KUBECONFIG=" + cluster.Kubeconfig,
	}
	return i, i.connect(cluster)
}

func (i *installation) connect(cluster *testcluster.Cluster) (err error) {
	if i.client, err = dynamic.NewForConfig(cluster.Config); err != nil {
		return err
	}
	i.discovery, err = discovery.NewDiscoveryClientForConfig(cluster.Config)
	return err
}

// checkPrograms returns the directory's absolute path.
func checkPrograms(dir string, programs []string) (string, error) {
	if dir == "" {
		return "", fmt.Errorf("no directory of programs; set %s", Variable)
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	for _, name := range programs {
		if _, err := exec.LookPath(filepath.Join(dir, name)); err != nil {
			return "", fmt.Errorf("the directory that %s names needs the program %s: %w", Variable, name, err)
		}
	}
	return dir, nil
}

// Versions gives each program's version, by its file name.
func (i *installation) Versions() map[string]string { return maps.Clone(i.versions) }

// Stop kills the processes and waits for them. The work directory and the cluster's objects stay.
func (i *installation) Stop() {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	for _, running := range slices.Backward(i.components) {
		running.kill()
	}
}

func (i *installation) path(name string) string { return filepath.Join(i.workDir, name) }

func (i *installation) program(name string) string { return filepath.Join(i.programsDir, name) }
