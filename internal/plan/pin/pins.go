// Package pin answers what a render asks of the world outside its configuration: commits, charts, the
// APIs of clusters, cluster Secrets and forges. It notes each answer as a pin, so that the render of an
// apply gets the answers that its plan got.
package pin

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
)

// Pins fix whatever could move between a plan and its apply. They are stored in private state.
type Pins struct {
	// Commits are by "<canonical repository>@<target revision>".
	Commits map[string]string `json:"commits,omitempty"`
	// Capabilities are by cluster.
	Capabilities map[string]cluster.Capabilities `json:"capabilities,omitempty"`
	// Answers are what chart repositories, forges, cluster Secrets and lookups have said, by the question.
	// No answer contains a secret.
	Answers map[string]json.RawMessage `json:"answers,omitempty"`
}

// How the questions start that Covers and Lacking tell apart. Private state stores them, so none can be reworded.
const (
	chartQuestion        = "chart "
	artifactQuestion     = "artifact "
	fileQuestion         = "file "
	settingsQuestion     = "settings "
	refQuestion          = "ref "
	repositoriesQuestion = "repositories "

	// LookupQuestion starts the question of a chart's lookup.
	LookupQuestion = "lookup "
)

// Covers reports whether p pins every commit, chart, artifact and file that other does.
func (p Pins) Covers(other Pins) bool {
	for key := range other.Commits {
		if p.Commits[key] == "" {
			return false
		}
	}
	for question := range other.Answers {
		if startsWithAny(question, chartQuestion, artifactQuestion, fileQuestion) && p.Answers[question] == nil {
			return false
		}
	}
	return true
}

// With returns the pins, and those of other that they lack.
func (p Pins) With(other Pins) Pins {
	return Pins{
		Commits:      record.Merged(other.Commits, p.Commits),
		Capabilities: record.Merged(other.Capabilities, p.Capabilities),
		Answers:      record.Merged(other.Answers, p.Answers),
	}
}

// AgreesWith reports whether p and other are equal on all that both pin.
func (p Pins) AgreesWith(other Pins) bool {
	return agree(p.Commits, other.Commits) &&
		agree(p.Capabilities, other.Capabilities) &&
		agree(p.Answers, other.Answers)
}

func agree[V any](a, b map[string]V) bool {
	for key, value := range a {
		if other, both := b[key]; both && !reflect.DeepEqual(value, other) {
			return false
		}
	}
	return true
}

func startsWithAny(question string, starts ...string) bool {
	return slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(question, start) })
}
