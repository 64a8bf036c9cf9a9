package testcluster

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"net"
	"os"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/loopbackcert"
)

// WaitForConsumerClass is the StorageClass whose claims stay Pending until a pod uses them.
const WaitForConsumerClass = "wait-for-consumer"

const (
	nodeName = "node"
	// provisioner is the name that stages/volume.yaml answers to.
	provisioner = "testcluster.example.com/volumes"
)

var (
	//go:embed stages/node.yaml
	nodeStages string
	//go:embed stages/pod.yaml
	podStages string
	//go:embed stages/service.yaml
	serviceStages string
	//go:embed stages/volume.yaml
	volumeStages string
)

func (c *Cluster) simulateNode(ctx context.Context) error {
	waiting := storageClass(WaitForConsumerClass, storagev1.VolumeBindingWaitForFirstConsumer)
	classes := []*storagev1.StorageClass{defaultClass("standard"), waiting}
	return c.startKwok(ctx, nodeName, loopbackcert.Loopback, classes)
}

// startKwok adds a node, whose logs are served on address, and storage classes.
func (c *Cluster) startKwok(
	ctx context.Context, node string, address net.IP, classes []*storagev1.StorageClass, flags ...string,
) error {
	stagesPath := c.path("stages.yaml")
	if err := os.WriteFile(stagesPath, []byte(nodeStages+podStages+serviceStages+volumeStages), 0o644); err != nil {
		return err
	}
	if err := c.createNode(ctx, node, address); err != nil {
		return fmt.Errorf("creating the node: %w", err)
	}
	for _, class := range classes {
		if _, err := c.client.StorageV1().StorageClasses().Create(ctx, class, metav1.CreateOptions{}); err != nil {
			return fmt.Errorf("creating the storage classes: %w", err)
		}
	}
	flags = append(flags, "--kubeconfig="+c.Kubeconfig, "--config="+stagesPath, "--manage-single-node="+node,
		"--cidr="+podRange)
	if err := c.run("kwok", flags...); err != nil {
		return err
	}
	return c.await(ctx, "kwok", func(ctx context.Context) error { return c.checkNode(ctx, node) })
}

func (c *Cluster) createNode(ctx context.Context, name string, address net.IP) error {
	status, err := c.serveLogs(address)
	if err != nil {
		return err
	}
	_, err = c.client.CoreV1().Nodes().Create(ctx, &corev1.Node{ObjectMeta: metav1.ObjectMeta{
		Name: name,
		Labels: map[string]string{
			corev1.LabelHostname:   name,
			corev1.LabelOSStable:   "linux",
			corev1.LabelArchStable: "amd64",
		},
	}, Status: status}, metav1.CreateOptions{})
	return err
}

func (c *Cluster) checkNode(ctx context.Context, name string) error {
	node, err := c.client.CoreV1().Nodes().Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	if len(node.Status.Conditions) == 0 || len(node.Spec.Taints) > 0 {
		return errors.New("the node is not ready")
	}
	return nil
}

func storageClass(name string, binding storagev1.VolumeBindingMode) *storagev1.StorageClass {
	return &storagev1.StorageClass{
		ObjectMeta:        metav1.ObjectMeta{Name: name},
		Provisioner:       provisioner,
		VolumeBindingMode: &binding,
	}
}

// defaultClass beats the defaults that a cluster has, since the newest counts.
func defaultClass(name string) *storagev1.StorageClass {
	class := storageClass(name, storagev1.VolumeBindingImmediate)
	class.Annotations = map[string]string{"storageclass.kubernetes.io/is-default-class": "true"}
	return class
}
