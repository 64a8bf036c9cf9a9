// Package testcluster runs a real Kubernetes control plane on 127.0.0.1, with
// kwok in place of a kubelet, a volume provisioner and a load balancer.
//
// No container runs. A pod is ready at once, or succeeds at once if its
// restartPolicy is not Always, as in a Job. A word in the image of one of its
// containers (not init containers) changes that:
//
//	slow        the same, after three seconds
//	unpullable  stays Pending, in ImagePullBackOff
//	crashing    stays unready, in CrashLoopBackOff
//	failing     fails where it would have succeeded
//	invalid     stays Pending, in InvalidImageName
//	secretless  stays Pending, in CreateContainerConfigError, as if the first Secret
//	            in its envFrom or env were missing
//
// A pod's log is its annotation LogAnnotation, or else DefaultLog.
//
// Claims of the default StorageClass bind at once, and those of
// WaitForConsumerClass when a pod uses them. LoadBalancer Services get an address.
//
// Some delays are fixed in Kubernetes: a namespace takes five seconds to go, a
// Job waits ten before its first retry, and the garbage collector needs up to
// thirty to learn of a new CRD.
package testcluster

import (
	"context"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"

	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
)

// Cluster is a running control plane. Any number can run at once, each in its own directory.
type Cluster struct {
	// Config is the administrator's connection, with no client-side rate limit.
	Config *rest.Config
	// Kubeconfig is the path of a file with the same connection.
	Kubeconfig string
	// Host is the API server's URL.
	Host string
	// CACertificate verifies the API server, in PEM.
	CACertificate string
	// Token is the administrator's.
	Token string
	// UnprivilegedToken authenticates as UnprivilegedUser.
	UnprivilegedToken string

	// IsBorrowed reports that [Borrow] has returned the cluster. A borrowed cluster has no tokens.
	IsBorrowed bool

	dir        string
	programs   map[string]string
	client     kubernetes.Interface
	components []*component
	kubelet    *httptest.Server
}

// Start runs a whole, empty cluster, with its data and logs in dir. ctx bounds the start-up only.
func Start(ctx context.Context, dir string) (*Cluster, error) {
	return start(ctx, dir,
		[]string{"etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler", "kwok"},
		(*Cluster).startAPIServer, (*Cluster).startControllers)
}

// StartAPIServer is like Start, but runs only etcd and kube-apiserver. Objects
// are stored and nothing acts on them: no pod runs and no namespace finishes deleting.
func StartAPIServer(ctx context.Context, dir string) (*Cluster, error) {
	return start(ctx, dir, []string{"etcd", "kube-apiserver"}, (*Cluster).startAPIServer)
}

func start(
	ctx context.Context, dir string, programs []string, steps ...func(*Cluster, context.Context) error,
) (*Cluster, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	c := &Cluster{dir: dir, programs: map[string]string{}}
	for _, name := range programs {
		if c.programs[name], err = Program(ctx, name); err != nil {
			return nil, err
		}
	}
	for _, step := range steps {
		if err := step(c, ctx); err != nil {
			c.Stop()
			return nil, fmt.Errorf("starting the test cluster: %w", err)
		}
	}
	return c, nil
}

// Stop kills the cluster's processes and waits for them. Its directory stays. A borrowed cluster is given back.
func (c *Cluster) Stop() {
	if c.IsBorrowed {
		defer c.giveBack()
	}
	for _, running := range slices.Backward(c.components) {
		running.process.Kill()
	}
	c.components = nil
	if c.kubelet != nil {
		c.kubelet.Close()
	}
}

func (c *Cluster) path(name string) string { return filepath.Join(c.dir, name) }
