package cluster

import (
	"context"
	"fmt"
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

// WriteGuard has to agree before each write. It may block.
type WriteGuard func(context.Context) error

// Access is the way of one piece of work into the clusters of a fleet.
type Access struct {
	Fleet *Fleet

	guards []WriteGuard
	// toleratesUnreachable turns a cluster that the fleet does not reach into an unknown one.
	toleratesUnreachable bool
}

// Access returns a way into the fleet's clusters whose writes have no guard.
func (f *Fleet) Access() Access { return Access{Fleet: f} }

// Guarded returns an access whose clients also ask guard before each write.
func (a Access) Guarded(guard WriteGuard) Access {
	a.guards = append(slices.Clip(a.guards), guard)
	return a
}

// For returns the access for the work on a resource that has this engine.
// A controller may have ways into clusters that the provider has not.
func (a Access) For(engine spec.Engine) Access {
	a.toleratesUnreachable = engine.Capabilities().HasOwnDestinations
	return a
}

// Client returns the client of a cluster, with the guards of the access.
func (a Access) Client(ctx context.Context, name string) (*Client, error) {
	if a.toleratesUnreachable && !a.Fleet.Reaches(ctx, name) {
		return nil, fmt.Errorf("%w %s", ErrUnknownCluster, name)
	}
	shared, err := a.Fleet.Client(ctx, name)
	if err != nil {
		return nil, err
	}
	client := *shared
	client.guards = a.guards
	return &client, nil
}
