package cluster

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
)

// Identity tells this cluster from any other, whatever its address: it is the UID
// of kube-system. It is empty if the credentials may not read that.
func (c *Client) Identity(ctx context.Context) (types.UID, error) {
	c.cache.identityLock.Lock()
	defer c.cache.identityLock.Unlock()
	if c.cache.identity != nil {
		return *c.cache.identity, nil
	}
	namespace, err := c.Get(ctx, Namespaces, "", metav1.NamespaceSystem)
	switch {
	case apierrors.IsForbidden(err), err == nil && namespace == nil:
		c.cache.identity = new(types.UID)
	case err != nil:
		return "", fmt.Errorf("identifying the cluster: %w", err)
	default:
		c.cache.identity = new(namespace.GetUID())
	}
	return *c.cache.identity, nil
}

// AsHome returns what a state remembers of the cluster, to know it again.
func (c *Client) AsHome(ctx context.Context) (record.Home, error) {
	identity, err := c.Identity(ctx)
	return record.Home{Identity: identity, Host: c.Host}, err
}
