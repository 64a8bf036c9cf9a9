package risk

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

// reach is how far from its cluster a Service can be reached.
type reach int

const (
	inCluster reach = iota
	// inNetwork is a load balancer that is internal, has a private address, or admits only some sources.
	inNetwork
	onNodes
	public
)

// newExposure finds a Service that can be reached from further away than before.
func newExposure(o Object) (texts []string) {
	if o.kind() != "Service" {
		return nil
	}
	switch was, now := reachOf(o.Before), reachOf(o.After); {
	case now == public && was == inNetwork:
		texts = append(texts, "becomes public: its load balancer is no longer internal or limited to some sources")
	case now == public && was < public:
		texts = append(texts, "becomes a LoadBalancer: public, unless the cluster has only private addresses")
	case now == onNodes && was == inCluster:
		texts = append(texts, "becomes reachable on every node, as a NodePort")
	}
	gained := without(textsIn(valueAt(o.After, "spec.externalIPs")), textsIn(valueAt(o.Before, "spec.externalIPs")))
	if gained = slices.DeleteFunc(gained, isPrivate); len(gained) > 0 {
		texts = append(texts, "becomes public at "+strings.Join(gained, ", "))
	}
	return texts
}

func reachOf(service map[string]any) reach {
	switch kind := valueAt(service, "spec.type"); {
	case kind == "NodePort":
		return onNodes
	case kind != "LoadBalancer":
		return inCluster
	case isInternal(service) || limitsSources(service):
		return inNetwork
	}
	return public
}

// isInternal reads the annotations of the clouds, and the address that MetalLB, Cilium or kube-vip is asked for.
func isInternal(service map[string]any) bool {
	if object.String(service, "spec", "loadBalancerClass") == "tailscale" {
		// Only the members of a tailnet reach it.
		return true
	}
	addresses := []string{object.String(service, "spec", "loadBalancerIP")}
	for key, value := range object.Map(service, "metadata", "annotations") {
		key, text := strings.ToLower(key), strings.ToLower(fmt.Sprint(value))
		isSwitch := strings.HasSuffix(key, "-internal") || strings.HasSuffix(key, "internal-load-balancer")
		isChoice := strings.Contains(key, "load-balancer") && (text == "internal" || text == "intranet")
		if isChoice || isSwitch && text != "false" {
			return true
		}
		if strings.HasSuffix(key, "ips") {
			addresses = append(addresses, strings.Split(text, ",")...)
		}
	}
	addresses = without(addresses, []string{""})
	return len(addresses) > 0 && len(slices.DeleteFunc(addresses, isPrivate)) == 0
}

func limitsSources(service map[string]any) bool {
	ranges := textsIn(valueAt(service, "spec.loadBalancerSourceRanges"))
	const annotation = "service.beta.kubernetes.io/load-balancer-source-ranges"
	if stated := object.String(service, "metadata", "annotations", annotation); len(ranges) == 0 && stated != "" {
		ranges = strings.Split(stated, ",")
	}
	isEverywhere := func(cidr string) bool { return strings.HasSuffix(strings.TrimSpace(cidr), "/0") }
	return len(ranges) > 0 && !slices.ContainsFunc(ranges, isEverywhere)
}

func isPrivate(text string) bool {
	address, err := netip.ParseAddr(strings.TrimSpace(text))
	return err == nil && address.IsPrivate()
}
