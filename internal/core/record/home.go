package record

import "k8s.io/apimachinery/pkg/types"

// Home identifies a cluster, and names it for a person.
type Home struct {
	Identity types.UID `json:"identity,omitempty"`
	Host     string    `json:"host,omitempty"`
}

// Differs reports whether the two are known to be different clusters.
func (h Home) Differs(other Home) bool {
	return h.Identity != "" && other.Identity != "" && h.Identity != other.Identity
}

func (h Home) String() string { return h.Host + " (cluster " + string(h.Identity) + ")" }
