package plan

import (
	"encoding/json"
	"reflect"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
)

// Pins hold still whatever could move between a plan and its apply.
type Pins struct {
	// Commits are by "<canonical repository>@<target revision>".
	Commits map[string]string `json:"commits,omitempty"`
	// Capabilities are by cluster.
	Capabilities map[string]cluster.Capabilities `json:"capabilities,omitempty"`
	// Answers are what chart repositories, forges, cluster Secrets and lookups have said, by the question. None holds a secret.
	Answers map[string]json.RawMessage `json:"answers,omitempty"`
}

func newPins() Pins {
	return Pins{Commits: map[string]string{}, Capabilities: map[string]cluster.Capabilities{}, Answers: map[string]json.RawMessage{}}
}

// covers reports whether p has every commit and every chart of other.
func (p Pins) covers(other Pins) bool {
	for key := range other.Commits {
		if p.Commits[key] == "" {
			return false
		}
	}
	for key := range other.Answers {
		if p.Answers[key] == nil && (strings.HasPrefix(key, chartQuestion) || strings.HasPrefix(key, artifactQuestion)) {
			return false
		}
	}
	return true
}

// agreesWith reports whether the two are equal on all that both pin.
func (p Pins) agreesWith(other Pins) bool {
	return agree(p.Commits, other.Commits) && agree(p.Capabilities, other.Capabilities) && agree(p.Answers, other.Answers)
}

func agree[V any](a, b map[string]V) bool {
	for key, value := range a {
		if other, both := b[key]; both && !reflect.DeepEqual(value, other) {
			return false
		}
	}
	return true
}
