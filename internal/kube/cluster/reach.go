package cluster

import (
	"context"
	"sync"
	"time"
)

// A cluster behind a firewall does not refuse a connection, and just never answers.
const reachingTime = 5 * time.Second

// IsConfigured reports whether the provider's configuration has the connection to a cluster, and not a Secret.
func (f *Fleet) IsConfigured(name string) bool {
	_, isMember := f.members[name]
	return isMember || name == Home
}

// Reaches reports whether a cluster's Secret gets the provider into it. For a cluster that
// the configuration names it is true, so that a fault there is reported.
func (f *Fleet) Reaches(ctx context.Context, name string) bool {
	if f.IsConfigured(name) {
		return true
	}
	answer, _ := f.reached.LoadOrStore(name, sync.OnceValue(func() bool {
		client, err := f.Client(ctx, name)
		if err != nil {
			return false
		}
		trying, cancel := context.WithTimeout(context.WithoutCancel(ctx), reachingTime)
		defer cancel()
		_, err = client.Capabilities(trying)
		return err == nil
	}))
	return answer.(func() bool)()
}
