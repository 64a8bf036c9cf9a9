package spec

import (
	"cmp"
	"slices"
	"strings"
)

// Policy says what an apply may do.
type Policy struct {
	Prune           bool `json:"prune"`
	SelfHeal        bool `json:"selfHeal"`
	CreateNamespace bool `json:"createNamespace"`
	AllowEmpty      bool `json:"allowEmpty"`
	DeleteData      bool `json:"deleteData"`
	DeleteCRDs      bool `json:"deleteCRDs"`
	// SyncOptions are Argo CD's, such as "Delete=false".
	SyncOptions []string `json:"syncOptions,omitempty"`
	// HealLimit is 0 for the default.
	HealLimit int   `json:"healLimit,omitempty"`
	Retry     Retry `json:"retry,omitzero"`
}

// DefaultPolicy is the policy of an application that states none.
func DefaultPolicy() Policy {
	return Policy{Prune: true, SelfHeal: true, CreateNamespace: true}
}

// PolicyOverride holds the settings of a policy that a resource states itself.
type PolicyOverride struct {
	Prune           *bool `json:"Prune"`
	SelfHeal        *bool `json:"SelfHeal"`
	CreateNamespace *bool `json:"CreateNamespace"`
	AllowEmpty      *bool `json:"AllowEmpty"`
	DeleteData      *bool `json:"DeleteData"`
	DeleteCRDs      *bool `json:"DeleteCRDs"`
	// Records hold a digest of these settings. The fields below are left out of it while they are not set.
	SyncOptions []string `json:"SyncOptions,omitempty"`
	HealLimit   int      `json:"HealLimit,omitempty"`
	Retry       *Retry   `json:"Retry,omitempty"`
	// Automated has a controller follow the source by itself.
	Automated *bool `json:"Automated,omitempty"`
}

// Automates reports whether o itself turns automation on.
func (o PolicyOverride) Automates() bool { return o.Automated != nil && *o.Automated }

// Over returns policy with the settings that o states.
func (o PolicyOverride) Over(policy Policy) Policy {
	// Options are overridden one by one, so that none takes away a child's Delete=false.
	if len(o.SyncOptions) > 0 {
		inherited := slices.DeleteFunc(slices.Clone(policy.SyncOptions), func(option string) bool {
			name, _, _ := strings.Cut(option, "=")
			return Option(name, o.SyncOptions) != ""
		})
		policy.SyncOptions = slices.Concat(o.SyncOptions, inherited)
	}
	if stated := Option("CreateNamespace", o.SyncOptions); stated != "" {
		policy.CreateNamespace = stated != "false"
	}
	policy.HealLimit = cmp.Or(o.HealLimit, policy.HealLimit)
	if o.Retry != nil {
		policy.Retry = *o.Retry
	}
	policy.Prune = statedOr(o.Prune, policy.Prune)
	policy.SelfHeal = statedOr(o.SelfHeal, policy.SelfHeal)
	policy.CreateNamespace = statedOr(o.CreateNamespace, policy.CreateNamespace)
	policy.AllowEmpty = statedOr(o.AllowEmpty, policy.AllowEmpty)
	policy.DeleteData = statedOr(o.DeleteData, policy.DeleteData)
	policy.DeleteCRDs = statedOr(o.DeleteCRDs, policy.DeleteCRDs)
	return policy
}

func statedOr(stated *bool, inherited bool) bool {
	if stated == nil {
		return inherited
	}
	return *stated
}
