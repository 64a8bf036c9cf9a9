package testcluster

import (
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The API server dials Services for webhooks. These ranges are reserved for
// testing networks, so that it does not reach a real host on the user's own.
const (
	serviceRange = "198.18.0.0/16"
	podRange     = "198.19.0.0/16"
)

func (c *Cluster) runAPIServer(ctx context.Context, chosen ports) error {
	if err := c.writeCredentials(fmt.Sprintf("https://127.0.0.1:%d", chosen.apiServer)); err != nil {
		return err
	}
	args := []string{
		"--etcd-servers=" + etcdURL(chosen.etcdClient),
		"--bind-address=127.0.0.1",
		"--advertise-address=127.0.0.1",
		"--endpoint-reconciler-type=none", // Endpoints may not hold a loopback address
		fmt.Sprintf("--secure-port=%d", chosen.apiServer),
		"--tls-cert-file=" + c.path(certificateFile),
		"--tls-private-key-file=" + c.path(keyFile),
		"--token-auth-file=" + c.path(tokensFile),
		"--authorization-mode=RBAC",
		"--service-account-issuer=https://kubernetes.default.svc",
		"--service-account-key-file=" + c.path(keyFile),
		"--service-account-signing-key-file=" + c.path(keyFile),
		"--service-cluster-ip-range=" + serviceRange,
		"--allow-privileged",
		// The bookkeeping of priority and fairness costs CPU time, even when the server is idle.
		"--enable-priority-and-fairness=false",
		// So does asking etcd for metrics that no test reads.
		"--etcd-count-metric-poll-period=0",
		"--etcd-db-metric-poll-interval=0",
		"--disable-admission-plugins=TaintNodesByCondition", // only the node lifecycle controller lifts its taint
	}
	streams, err := c.etcdReportsWatchProgress(ctx)
	if err != nil {
		return err
	}
	if !streams {
		// Otherwise watches fail instead of falling back, and pods take up to 40 s.
		args = append(args, "--feature-gates=WatchList=false")
	}
	if err := c.run("kube-apiserver", args...); err != nil {
		return err
	}
	return c.await(ctx, "kube-apiserver", c.checkAPIServer)
}

func (c *Cluster) checkAPIServer(ctx context.Context) error {
	if err := c.client.Discovery().RESTClient().Get().AbsPath("/readyz").MaxRetries(0).Do(ctx).Error(); err != nil {
		return err
	}
	// The built-in namespaces are made in the background.
	for _, name := range []string{metav1.NamespaceSystem, metav1.NamespaceDefault} {
		if _, err := c.client.CoreV1().Namespaces().Get(ctx, name, metav1.GetOptions{}); err != nil {
			return err
		}
	}
	return nil
}
