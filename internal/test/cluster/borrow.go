package testcluster

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"time"

	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

const (
	// DisposableLabel, set to "true" on the namespace kube-system, is a cluster's consent to being borrowed.
	DisposableLabel = "testcluster.example.com/disposable"
	// cordonedLabel tells the nodes that Borrow has cordoned from those that their owner has.
	cordonedLabel = "testcluster.example.com/cordoned"
	// guestName is the name of the node and the storage class that a borrowed cluster gets.
	guestName = "testcluster"
)

// Borrow makes the running cluster of a kubeconfig's current context treat new pods and claims as a cluster from
// [Start] does. Until Stop, its nodes are cordoned, and it has a simulated node whose logs are served on address.
func Borrow(ctx context.Context, dir, kubeconfig string, address net.IP) (*Cluster, error) {
	return start(ctx, dir, []string{"kwok"}, func(c *Cluster, ctx context.Context) error {
		if err := c.connect(kubeconfig); err != nil {
			return fmt.Errorf("reading %s: %w", kubeconfig, err)
		}
		if err := c.checkDisposable(ctx, kubeconfig); err != nil {
			return err
		}
		c.IsBorrowed = true
		// A run that was killed has left its node and storage class.
		if err := c.removeGuests(ctx); err != nil {
			return err
		}
		if err := c.cordon(ctx); err != nil {
			return err
		}
		// Without a Lease, the node lifecycle controller would take the node for dead.
		const withLease = "--node-lease-duration-seconds=40"
		return c.startKwok(ctx, guestName, address, []*storagev1.StorageClass{defaultClass(guestName)}, withLease)
	})
}

// connect works on a copy of the current context, so that a switch to another during the run changes nothing.
func (c *Cluster) connect(kubeconfig string) error {
	config, err := (&clientcmd.ClientConfigLoadingRules{ExplicitPath: kubeconfig}).Load()
	if err != nil {
		return err
	}
	c.Kubeconfig = c.path("kubeconfig")
	if err := errors.Join(clientcmdapi.MinifyConfig(config), clientcmdapi.FlattenConfig(config)); err != nil {
		return err
	}
	if err := clientcmd.WriteToFile(*config, c.Kubeconfig); err != nil {
		return err
	}
	if c.Config, err = clientcmd.NewDefaultClientConfig(*config, nil).ClientConfig(); err != nil {
		return err
	}
	c.Config.QPS = -1
	c.Host = c.Config.Host
	c.CACertificate = string(c.Config.CAData)
	c.client, err = kubernetes.NewForConfig(c.Config)
	return err
}

func (c *Cluster) checkDisposable(ctx context.Context, kubeconfig string) error {
	system, err := c.client.CoreV1().Namespaces().Get(ctx, metav1.NamespaceSystem, metav1.GetOptions{})
	if err != nil || system.Labels[DisposableLabel] == "true" {
		return err
	}
	return fmt.Errorf("the tests would cordon the nodes of %s, and delete objects there. "+
		"If you can do without that cluster, say so:\n"+
		"  kubectl --kubeconfig %s label namespace %s %s=true", c.Host, kubeconfig, metav1.NamespaceSystem,
		DisposableLabel)
}

func (c *Cluster) cordon(ctx context.Context) error {
	return c.patchNodes(ctx, metav1.ListOptions{FieldSelector: "spec.unschedulable=false"}, `"true"`, true)
}

func (c *Cluster) uncordon(ctx context.Context) error {
	return c.patchNodes(ctx, metav1.ListOptions{LabelSelector: cordonedLabel}, "null", false)
}

func (c *Cluster) patchNodes(ctx context.Context, which metav1.ListOptions, label string, unschedulable bool) error {
	nodes, err := c.client.CoreV1().Nodes().List(ctx, which)
	if err != nil {
		return err
	}
	const format = `{"metadata": {"labels": {%q: %s}}, "spec": {"unschedulable": %t}}`
	patch := fmt.Appendf(nil, format, cordonedLabel, label, unschedulable)
	for _, node := range nodes.Items {
		_, err := c.client.CoreV1().Nodes().Patch(ctx, node.Name, types.MergePatchType, patch, metav1.PatchOptions{})
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *Cluster) removeGuests(ctx context.Context) error {
	for _, remove := range []func(context.Context, string, metav1.DeleteOptions) error{
		c.client.CoreV1().Nodes().Delete,
		c.client.StorageV1().StorageClasses().Delete,
		c.client.CoordinationV1().Leases("kube-node-lease").Delete,
	} {
		if err := remove(ctx, guestName, metav1.DeleteOptions{}); err != nil && !apierrors.IsNotFound(err) {
			return err
		}
	}
	return nil
}

func (c *Cluster) giveBack() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	if err := errors.Join(c.removeGuests(ctx), c.uncordon(ctx)); err != nil {
		fmt.Fprintf(os.Stderr, "%s may still have the node %s, and its own cordoned: %v\n", c.Host, guestName, err)
	}
}
