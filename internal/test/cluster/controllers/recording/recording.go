// Package recording holds what the real controllers wrote to their objects, in
// a form that can be played to any other object.
//
// The files in testdata are generated:
//
//	make test-controllers PACKAGES=./internal/test/cluster/controllers TESTARGS='-run Protocol -record'
package recording

import (
	"embed"
	"fmt"
	"path"
	"strings"

	"sigs.k8s.io/yaml"
)

//go:embed testdata
var files embed.FS

// Filled stands in a frame for a value that belongs to the object, such as a revision or a time.
const Filled = "(filled)"

// Frame is an object after one write of its controller, against the object as it was at the request.
type Frame struct {
	// Fields are those that differ, by their paths. Nil is a removed one.
	Fields map[string]any `json:"fields,omitempty"`
	// Conditions are all that the object has.
	Conditions []Condition `json:"conditions,omitempty"`
	// SameConditions is set, in their place, if there are some and none has been touched.
	SameConditions bool `json:"sameConditions,omitempty"`
}

// Condition is one of a frame's. Its message may have variables, such as ${revision}.
type Condition struct {
	Type string `json:"type"`
	// Kept is set, in place of the texts, if they are those from before the request.
	Kept    bool   `json:"kept,omitempty"`
	Status  string `json:"status,omitempty"`
	Reason  string `json:"reason,omitempty"`
	Message string `json:"message,omitempty"`
	// Current tells that its observedGeneration is the object's generation.
	Current bool `json:"current,omitempty"`
}

// Sequence is a controller's answer to one request.
type Sequence struct {
	// RecordedFrom names the programs and their versions.
	RecordedFrom string `json:"recordedFrom"`
	// Opening comes before the controller knows how its work ends.
	Opening []Frame `json:"opening,omitempty"`
	Outcome []Frame `json:"outcome"`
}

// Last returns the frame in which the object stays.
func (s Sequence) Last() Frame { return s.Outcome[len(s.Outcome)-1] }

// File is where a sequence is, from this package's directory.
func (t Track) File(name string) string { return path.Join("testdata", t.name+"."+name+".yaml") }

// Load returns a recorded sequence.
func (t Track) Load(name string) (sequence Sequence, err error) {
	text, err := files.ReadFile(t.File(name))
	if err != nil {
		return sequence, err
	}
	if err := yaml.UnmarshalStrict(text, &sequence); err != nil {
		return sequence, fmt.Errorf("reading %s: %w", t.File(name), err)
	}
	return sequence, nil
}

// Steps splits a dotted path. An annotation's name is one step.
func Steps(path string) []string {
	if name, found := strings.CutPrefix(path, annotations); found {
		return []string{"metadata", "annotations", name}
	}
	return strings.Split(path, ".")
}
