package cluster

import (
	"context"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
)

// AsHome returns what a state remembers of the cluster, to know it again.
func (c *Client) AsHome(ctx context.Context) (record.Home, error) {
	identity, err := c.Identity(ctx)
	return record.Home{Identity: identity, Host: c.Host}, err
}
