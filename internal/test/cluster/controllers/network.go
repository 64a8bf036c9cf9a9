package controllers

import (
	"context"
	"fmt"
	"net"
	"slices"
)

// fallbackTunnels appear, down, in every network namespace of a kernel that has their modules loaded.
var fallbackTunnels = []string{
	"erspan0", "gre0", "gretap0", "ip6_vti0", "ip6gre0", "ip6tnl0", "ip_vti0", "sit0", "tunl0",
}

// checkOnlyLoopback also refuses an interface that is down, because it may come up.
func checkOnlyLoopback(interfaces []net.Interface) error {
	for _, found := range interfaces {
		idleTunnel := found.Flags&net.FlagUp == 0 && slices.Contains(fallbackTunnels, found.Name)
		if found.Flags&net.FlagLoopback == 0 && !idleTunnel {
			return fmt.Errorf("its application controller would listen on the interface %s; "+
				`run the tests with "make test-controllers", which gives them a network namespace with only loopback`,
				found.Name)
		}
	}
	return nil
}

// freeAddress finds a loopback address that is free now. Another process may take it before it is used.
func freeAddress() (*net.TCPAddr, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	return listener.Addr().(*net.TCPAddr), listener.Close()
}

func listens(address net.Addr) check {
	return func(ctx context.Context) error {
		connection, err := new(net.Dialer).DialContext(ctx, address.Network(), address.String())
		if err != nil {
			return err
		}
		return connection.Close()
	}
}
