package testcluster

import (
	"context"
	"errors"
	"net"
)

type ports struct{ etcdClient, etcdPeer, apiServer int }

// freePorts finds ports that are free now. Another process may take one before it is used.
func freePorts() (ports, error) {
	var free ports
	for _, port := range []*int{&free.etcdClient, &free.etcdPeer, &free.apiServer} {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return ports{}, err
		}
		// Held until all are chosen, so that they differ.
		defer func() { _ = listener.Close() }()
		*port = listener.Addr().(*net.TCPAddr).Port
	}
	return free, nil
}

// startOnPorts starts etcd and the API server, again on other ports if one was taken.
func (c *Cluster) startOnPorts(ctx context.Context, choose func() (ports, error)) error {
	const attempts = 5
	for attempt := 1; ; attempt++ {
		chosen, err := choose()
		if err != nil {
			return err
		}
		if err = c.runEtcd(ctx, chosen); err == nil {
			err = c.runAPIServer(ctx, chosen)
		}
		if !errors.Is(err, errPortTaken) || attempt == attempts {
			return err
		}
		c.Stop()
	}
}

func (c *Cluster) startAPIServer(ctx context.Context) error { return c.startOnPorts(ctx, freePorts) }
