package cluster

import (
	"fmt"
	"sync"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/hint"
)

// Home names the provider's own cluster, which also holds the records.
const Home = ""

// Fleet holds the clusters of one run, and one Client for each.
type Fleet struct {
	clients map[string]func() (*Client, error)
}

// NewFleet returns a fleet of these connections, by cluster name.
func NewFleet(connections map[string]Connection) *Fleet {
	fleet := &Fleet{clients: map[string]func() (*Client, error){}}
	for name, connection := range connections {
		fleet.clients[name] = sync.OnceValues(func() (*Client, error) { return newClient(connection) })
	}
	return fleet
}

// Client returns the client of a cluster.
func (f *Fleet) Client(name string) (*Client, error) {
	connect, found := f.clients[name]
	if !found {
		return nil, hint.With(fmt.Errorf("the provider has no connection to the cluster %q", name),
			"Add it to the provider's clusters. It must stay there until no application has objects in it.")
	}
	return connect()
}
