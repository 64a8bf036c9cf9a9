package testcluster

import (
	"context"
	"net"
	"strings"
	"testing"
)

func TestStartMovesOffTakenPorts(t *testing.T) {
	if testing.Short() {
		t.Skip("needs a cluster")
	}
	t.Parallel()
	occupant, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = occupant.Close() })
	go func() {
		for connection, err := occupant.Accept(); err == nil; connection, err = occupant.Accept() {
			_ = connection.Close()
		}
	}()

	attempts := 0
	clashTwice := func() (ports, error) {
		chosen, err := freePorts()
		switch attempts++; attempts {
		case 1:
			chosen.etcdClient = occupant.Addr().(*net.TCPAddr).Port
		case 2:
			chosen.apiServer = occupant.Addr().(*net.TCPAddr).Port
		}
		return chosen, err
	}
	cluster, err := start(t.Context(), t.TempDir(), []string{"etcd", "kube-apiserver"},
		func(c *Cluster, ctx context.Context) error { return c.startOnPorts(ctx, clashTwice) })
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(cluster.Stop)
	if attempts < 3 {
		t.Errorf("started in %d attempts, despite two taken ports", attempts)
	}
}

func TestStartErrorQuotesTheLog(t *testing.T) {
	if testing.Short() {
		t.Skip("needs a cluster")
	}
	t.Parallel()
	impossiblePort := func() (ports, error) {
		chosen, err := freePorts()
		chosen.apiServer = 70000
		return chosen, err
	}
	_, err := start(t.Context(), t.TempDir(), []string{"etcd", "kube-apiserver"},
		func(c *Cluster, ctx context.Context) error { return c.startOnPorts(ctx, impossiblePort) })
	for _, want := range []string{"kube-apiserver exited", "70000"} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
