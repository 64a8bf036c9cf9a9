package cluster

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// Home names the provider's own cluster, which also holds the records.
const Home = ""

// ErrUnknownCluster means that neither the provider nor a cluster Secret has a cluster of that name.
var ErrUnknownCluster = errors.New("the provider has no connection to the cluster")

// Member is a cluster that the provider's configuration names.
type Member struct {
	Connection          Connection
	Labels, Annotations map[string]string
}

// Fleet holds the clusters of one run, and one Client for each.
type Fleet struct {
	members map[string]Member

	lock    sync.Mutex
	clients map[string]func() (*Client, error)
	// namespaces holds, by cluster, where in the home cluster its Secret was seen.
	namespaces map[string][]string

	// reached holds, by cluster, how to find whether it answers.
	reached sync.Map
	*secretIndex
}

// NewFleet returns the fleet of a home cluster and the provider's other clusters. A
// member that is named in-cluster only lends its labels and annotations to the home cluster.
func NewFleet(home Connection, members map[string]Member) *Fleet {
	fleet := &Fleet{
		members:     members,
		clients:     map[string]func() (*Client, error){},
		namespaces:  map[string][]string{},
		secretIndex: newSecretIndex(),
	}
	fleet.connect(Home, home)
	for name, member := range members {
		if name != spec.HomeClusterName {
			fleet.connect(name, member.Connection)
		}
	}
	return fleet
}

// connect returns how to get the client of a cluster, which the first connection given for it decides.
func (f *Fleet) connect(name string, connection Connection) func() (*Client, error) {
	f.lock.Lock()
	defer f.lock.Unlock()
	if f.clients[name] == nil {
		f.clients[name] = sync.OnceValues(func() (*Client, error) {
			client, err := newClient(name, connection)
			if err != nil && name != Home {
				err = fmt.Errorf("cluster %s: %w", name, err)
			}
			return client, err
		})
	}
	return f.clients[name]
}

// Configured returns the provider's clusters, by name. It contacts none of them.
func (f *Fleet) Configured() []spec.Cluster {
	var clusters []spec.Cluster
	for _, name := range slices.Sorted(maps.Keys(f.members)) {
		member := f.members[name]
		cluster := spec.Cluster{
			Name: name, Server: spec.HomeClusterServer, Labels: member.Labels, Annotations: member.Annotations,
		}
		if name != spec.HomeClusterName {
			// A connection that is broken is reported when something is to go there.
			cluster.Server = member.Connection.Host
			if client, err := f.connect(name, member.Connection)(); err == nil {
				cluster.Server = client.Host
			}
		}
		clusters = append(clusters, cluster)
	}
	return clusters
}

// Expect notes that a namespace of the home cluster has the Secret of a cluster.
func (f *Fleet) Expect(name, namespace string) {
	f.lock.Lock()
	defer f.lock.Unlock()
	if namespace != "" && !slices.Contains(f.namespaces[name], namespace) {
		f.namespaces[name] = append(f.namespaces[name], namespace)
	}
}

// Expected returns the namespaces in which the Secret of a cluster is looked for.
func (f *Fleet) Expected(name string) []string {
	f.lock.Lock()
	defer f.lock.Unlock()
	return slices.Sorted(slices.Values(f.namespaces[name]))
}

// Client returns the client of a cluster: from the provider's configuration, or else from its Secret.
func (f *Fleet) Client(ctx context.Context, name string) (*Client, error) {
	f.lock.Lock()
	connect := f.clients[name]
	f.lock.Unlock()
	if connect != nil {
		return connect()
	}
	registrations, err := f.Registrations(ctx, Home, f.Expected(name))
	if err != nil {
		return nil, err
	}
	registrations = slices.DeleteFunc(registrations, func(r Registration) bool { return r.Name != name })
	if len(registrations) == 0 {
		return nil, hint.With(fmt.Errorf("%w %s", ErrUnknownCluster, name),
			"Add it to the provider's clusters. A cluster Secret that the tree itself renders only feeds generators.")
	}
	for _, other := range registrations[1:] {
		if !spec.SameServer(other.Server, registrations[0].Server) {
			err := fmt.Errorf("two cluster Secrets have the name %s, for %s and for %s",
				name, registrations[0].Server, other.Server)
			return nil, hint.With(err, "Rename one of them.")
		}
	}
	connection, err := registrations[0].connection()
	if err != nil {
		return nil, hint.With(fmt.Errorf("cluster %s: %w", name, err),
			"Add the cluster, under this name, to the provider's clusters.")
	}
	return f.connect(name, connection)()
}
