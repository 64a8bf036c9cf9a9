package testcluster

import (
	"context"
	"errors"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func (c *Cluster) startControllers(ctx context.Context) error {
	shared := []string{
		"--kubeconfig=" + c.Kubeconfig,
		"--secure-port=0",
		"--leader-elect=false",
		"--kube-api-qps=1000",
		"--kube-api-burst=2000",
	}
	err := c.run("kube-controller-manager", slices.Concat(shared, []string{
		// The node lifecycle controller would mark every pod unready after a pause, such as a laptop's sleep.
		"--controllers=*,-node-lifecycle-controller",
		"--root-ca-file=" + c.path(certificateFile),
		"--service-account-private-key-file=" + c.path(keyFile),
		"--flex-volume-plugin-dir=" + c.path("volume-plugins"), // it creates the default, under /usr
		"--concurrent-namespace-syncs=30",
		"--pvclaimbinder-sync-period=2s",
	})...)
	if err != nil {
		return err
	}
	if err := c.run("kube-scheduler", shared...); err != nil {
		return err
	}
	if err := c.simulateNode(ctx); err != nil {
		return err
	}
	return c.await(ctx, "kube-controller-manager", c.checkControllers)
}

// checkControllers looks for the controllers' first results.
func (c *Cluster) checkControllers(ctx context.Context) error {
	accounts := c.client.CoreV1().ServiceAccounts(metav1.NamespaceDefault)
	if _, err := accounts.Get(ctx, "default", metav1.GetOptions{}); err != nil {
		return err
	}
	admin, err := c.client.RbacV1().ClusterRoles().Get(ctx, "admin", metav1.GetOptions{})
	if err != nil {
		return err
	}
	if len(admin.Rules) == 0 {
		return errors.New("the admin role is not aggregated")
	}
	return nil
}
