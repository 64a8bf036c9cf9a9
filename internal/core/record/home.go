package record

import (
	"cmp"

	"k8s.io/apimachinery/pkg/types"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

// Home identifies a cluster, and names it for a person.
type Home struct {
	Identity types.UID `json:"identity,omitempty"`
	Host     string    `json:"host,omitempty"`
}

// Differs reports whether the two are known to be different clusters.
func (h Home) Differs(other Home) bool {
	return h.Identity != "" && other.Identity != "" && h.Identity != other.Identity
}

// HasAddressOf reports whether the two are known to be at the same address.
func (h Home) HasAddressOf(other Home) bool { return spec.SameServer(h.Host, other.Host) }

func (h Home) String() string {
	if h.Identity == "" {
		return h.Host
	}
	return cmp.Or(h.Host, "an address that was not recorded") + " (cluster " + string(h.Identity) + ")"
}

// Home returns what identifies a destination.
func (c Cluster) Home() Home { return Home{Identity: c.Identity, Host: c.Host} }
