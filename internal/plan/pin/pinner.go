package pin

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"sync"

	"golang.org/x/sync/singleflight"
	kubejson "k8s.io/apimachinery/pkg/util/json"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
)

// Pinner serves one render. It answers a question from the pins that it was given, or else by asking,
// and notes the answers as the next pins. It is safe for concurrent use.
type Pinner struct {
	given  Pins
	asking singleflight.Group

	lock sync.Mutex
	used Pins
	// lookups are by their question.
	lookups map[string]Lookup
}

// NewPinner returns a Pinner that keeps to the given pins.
func NewPinner(given Pins) *Pinner {
	return &Pinner{given: given, lookups: map[string]Lookup{}, used: Pins{
		Commits:      map[string]string{},
		Capabilities: map[string]cluster.Capabilities{},
		Answers:      map[string]json.RawMessage{},
	}}
}

// Used returns the pins of all questions so far. The caller must not read them while a render is running.
func (p *Pinner) Used() Pins { return p.used }

// Asker puts a question to the outside.
type Asker = func(context.Context) (json.RawMessage, error)

// Answer returns the pinned answer to a question. It calls ask only if there is none.
func (p *Pinner) Answer(ctx context.Context, question string, ask Asker) (json.RawMessage, error) {
	_, err, _ := p.asking.Do(question, func() (_ any, err error) {
		if p.usedAnswer(question) != nil {
			return nil, nil
		}
		answer := p.given.Answers[question]
		if answer == nil {
			if answer, err = ask(ctx); err != nil {
				return nil, err
			}
		}
		p.lock.Lock()
		defer p.lock.Unlock()
		p.used.Answers[question] = answer
		return nil, nil
	})
	return p.usedAnswer(question), err
}

func (p *Pinner) usedAnswer(question string) json.RawMessage {
	p.lock.Lock()
	defer p.lock.Unlock()
	return p.used.Answers[question]
}

// Ask is Pinner.Answer for a typed answer. Each caller gets a copy of its own.
func Ask[T any](ctx context.Context, p *Pinner, question string, ask func() (T, error)) (answer T, err error) {
	text, err := p.Answer(ctx, question, func(context.Context) (json.RawMessage, error) {
		fresh, err := ask()
		if err != nil {
			return nil, err
		}
		return json.Marshal(fresh)
	})
	if err == nil {
		err = kubejson.Unmarshal(text, &answer)
	}
	return answer, err
}

// useCommit pins a commit, and returns the first one that was pinned under the key. So two spellings of one
// repository get one commit, even if the branch moves between their listings.
func (p *Pinner) useCommit(key, commit string) string {
	p.lock.Lock()
	defer p.lock.Unlock()
	p.used.Commits[key] = cmp.Or(p.used.Commits[key], commit)
	return p.used.Commits[key]
}

func (p *Pinner) useCapabilities(name string, capabilities cluster.Capabilities) {
	p.lock.Lock()
	defer p.lock.Unlock()
	p.used.Capabilities[name] = capabilities
}

// unaskedClusters returns the clusters whose capabilities are pinned as empty.
func (p *Pinner) unaskedClusters() (names []string) {
	p.lock.Lock()
	defer p.lock.Unlock()
	for name, capabilities := range p.used.Capabilities {
		if capabilities.KubeVersion == "" {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
