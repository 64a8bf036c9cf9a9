package testcluster

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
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

func (c *Cluster) startKwok(ctx context.Context) error {
	stagesPath := c.path("stages.yaml")
	if err := os.WriteFile(stagesPath, []byte(nodeStages+podStages+serviceStages+volumeStages), 0o644); err != nil {
		return err
	}
	if err := c.createNode(ctx); err != nil {
		return fmt.Errorf("creating the node: %w", err)
	}
	if err := c.createStorageClasses(ctx); err != nil {
		return fmt.Errorf("creating the storage classes: %w", err)
	}
	if err := c.run("kwok", "--kubeconfig="+c.Kubeconfig, "--config="+stagesPath, "--manage-all-nodes", "--cidr="+podRange); err != nil {
		return err
	}
	return c.await(ctx, "kwok", c.checkNode)
}

func (c *Cluster) createNode(ctx context.Context) error {
	_, err := c.client.CoreV1().Nodes().Create(ctx, &corev1.Node{ObjectMeta: metav1.ObjectMeta{
		Name:   nodeName,
		Labels: map[string]string{corev1.LabelHostname: nodeName, corev1.LabelOSStable: "linux", corev1.LabelArchStable: "amd64"},
	}, Status: c.serveLogs()}, metav1.CreateOptions{})
	return err
}

func (c *Cluster) checkNode(ctx context.Context) error {
	node, err := c.client.CoreV1().Nodes().Get(ctx, nodeName, metav1.GetOptions{})
	if err != nil {
		return err
	}
	if len(node.Status.Conditions) == 0 {
		return errors.New("the node is not ready")
	}
	return nil
}

func (c *Cluster) createStorageClasses(ctx context.Context) error {
	for _, class := range []*storagev1.StorageClass{
		{
			ObjectMeta:        metav1.ObjectMeta{Name: "standard", Annotations: map[string]string{"storageclass.kubernetes.io/is-default-class": "true"}},
			Provisioner:       provisioner,
			VolumeBindingMode: new(storagev1.VolumeBindingImmediate),
		},
		{
			ObjectMeta:        metav1.ObjectMeta{Name: WaitForConsumerClass},
			Provisioner:       provisioner,
			VolumeBindingMode: new(storagev1.VolumeBindingWaitForFirstConsumer),
		},
	} {
		if _, err := c.client.StorageV1().StorageClasses().Create(ctx, class, metav1.CreateOptions{}); err != nil {
			return err
		}
	}
	return nil
}
