package plan

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/ignore"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan/pin"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// situation is what Propose is given. It starts as an application with two ConfigMaps that has just been applied.
type situation struct {
	record    *record.Record
	observed  map[object.ID]record.Observed
	in        Input
	rendering *Rendering
}

func (s *situation) policy() *spec.Policy { return &s.rendering.Nodes[0].Spec.Policy }

func (s *situation) setValue(value string) {
	object.Map(s.rendering.Objects[0].Object, "data")["value"] = value
}

func (s *situation) editByHand()          { s.observed[s.rendering.Objects[0].ID] = editedTo("edited") }
func (s *situation) dropSecond()          { s.rendering.Objects = s.rendering.Objects[:1] }
func (s *situation) commit(commit string) { s.rendering.Revisions["deploy@main"] = commit }

// fetchSecret adds a Secret from a source that has no pin.
func (s *situation) fetchSecret() {
	secret := objectOf("Secret", "login", map[string]any{"password": "YQ=="})
	secret.Claimants = s.rendering.Nodes
	s.rendering.Objects = append(s.rendering.Objects, secret)
	s.rendering.Nodes[0].Sources = []render.Resolved{{Revision: "c1", Manifests: []object.Manifest{secret.Manifest}}}
	s.rendering.Pinned = false
}

func TestPropose(t *testing.T) {
	const empty, converge, leaveDrift = "empty", "converge", "leave drift"
	skipped := func(file string, cause error) []tree.Skipped {
		return []tree.Skipped{{Path: "shop", File: file, Cause: cause}}
	}
	for _, test := range []struct {
		name     string
		change   func(*situation)
		want     string
		warnings []string
		// commit is the proposed revision, if it is not "c1".
		commit  string
		mayMove bool
		err     string
	}{
		{name: "nothing changes", change: func(*situation) {}, want: empty},
		{name: "a commit changes no object", want: empty, change: func(s *situation) {
			s.commit("c2")
			s.rendering.Pinned = false
		}},
		{name: "a commit changes an object", want: converge, commit: "c2", change: func(s *situation) {
			s.commit("c2")
			s.setValue("2")
		}},
		{name: "an unpinned commit changes an object", want: converge, mayMove: true, change: func(s *situation) {
			s.setValue("2")
			s.rendering.Pinned = false
		}},
		{name: "an unpinned commit brings a Secret before the mask has a key", want: converge, change: (*situation).fetchSecret},
		{name: "an unpinned commit brings a Secret that the mask tags", want: converge, mayMove: true, change: func(s *situation) {
			s.fetchSecret()
			s.record.Ledger.Mask.Key = []byte("key")
		}},
		{name: "a Secret beside an unpinned commit is inline", want: converge, mayMove: true, change: func(s *situation) {
			s.fetchSecret()
			s.rendering.Nodes[0].Sources = nil
		}},
		{name: "a new source brings its revisions", want: empty, commit: "c2", change: func(s *situation) {
			s.commit("c2")
			s.rendering.Revisions["values@main"] = "v1"
		}},
		{name: "drift is healed", want: converge, change: (*situation).editByHand},
		{name: "a deleted object comes back", want: converge, change: func(s *situation) {
			s.observed[s.rendering.Objects[0].ID] = record.Observed{Missing: true}
		}},
		{name: "drift that no field shows is healed", want: converge, change: func(s *situation) {
			s.observed[s.rendering.Objects[0].ID] = record.Observed{Notes: []string{"has lost its owner mark"}}
		}},
		{
			name: "without self_heal drift is left", want: leaveDrift, warnings: []string{"Drift is left as it is"},
			change: func(s *situation) {
				s.editByHand()
				s.policy().SelfHeal = false
			},
		},
		{name: "without self_heal a change heals too", want: converge, change: func(s *situation) {
			s.editByHand()
			s.setValue("2")
			s.policy().SelfHeal = false
		}},
		{name: "without self_heal an unfinished apply goes on", want: converge, change: func(s *situation) {
			s.record.Unfinished = true
			s.policy().SelfHeal = false
		}},
		{name: "a rename", want: converge, change: func(s *situation) { s.record.ID = "elsewhere/shop" }},
		{name: "another engine", want: converge, change: func(s *situation) { s.record.Engine = spec.ArgoCD }},
		{name: "a rotation", want: converge, change: func(s *situation) { s.in.Rotation = "2" }},
		{name: "a new version of the write-only values", want: converge, change: func(s *situation) {
			s.in.Sensitive.WriteOnlyVersion = "2"
		}},
		{
			name: "sensitive values without a chart", want: converge, warnings: []string{"The sensitive values are not used"},
			change: func(s *situation) { s.in.Sensitive.Values = map[string]any{"password": "secret"} },
		},
		{name: "an object is pruned", want: converge, change: (*situation).dropSecond},
		{
			name: "a leftover stays while pruning is off", want: empty, warnings: []string{"Some objects stay in the cluster"},
			change: func(s *situation) {
				s.dropSecond()
				s.record.Entries[1].Role = record.Left
				s.policy().Prune = false
			},
		},
		{
			name: "a leftover goes once pruning is on", want: converge, warnings: []string{"More objects will be deleted"},
			change: func(s *situation) {
				s.dropSecond()
				s.record.Entries[1].Role = record.Left
			},
		},
		{name: "the object of a dropped hook is not named", want: empty, change: func(s *situation) {
			s.dropSecond()
			s.record.Entries[1].Role = record.Hooked
		}},
		{name: "an object that was only shown is written", want: converge, change: func(s *situation) {
			shown := s.record.Entries[1]
			s.record.Declarations = []record.Declaration{{Path: "shop", ID: shown.ID, Manifest: shown.Manifest}}
			s.record.Entries = s.record.Entries[:1]
		}},
		{
			name: "an ignore rule is gone", want: converge, warnings: []string{"An ignore rule is gone"},
			change: func(s *situation) {
				application := s.record.Applications["shop"]
				application.Ignore = ignore.Rules{{Kind: "Deployment", JSONPointers: []string{"/spec/replicas"}}}
				s.record.Applications["shop"] = application
			},
		},
		{name: "a preview", want: empty, warnings: []string{"A source is overridden"}, change: func(s *situation) {
			s.rendering.Previews = []pin.Override{{RepoURL: "https://git.example.com/deploy", Revision: "pr"}}
		}},
		{name: "a file without a kind is usual", want: empty, change: func(s *situation) {
			s.rendering.Skipped = skipped("values.yaml", object.ErrNoKind)
		}},
		{
			name: "a file without a kind may explain a prune", want: converge, warnings: []string{"A file is skipped"},
			change: func(s *situation) {
				s.dropSecond()
				s.rendering.Skipped = skipped("renamed.yaml", object.ErrNoKind)
			},
		},
		{name: "a skipped file has had an object", err: "the file held ConfigMap web/b", change: func(s *situation) {
			s.dropSecond()
			s.rendering.Skipped = skipped("b.yaml", object.ErrNoKind)
		}},
		{name: "an application loses all its objects", err: "renders nothing", change: func(s *situation) {
			s.rendering.Objects = nil
			s.rendering.Nodes[0].Empty = errors.New("it renders nothing")
		}},
		{name: "a set loses its last application", err: "the set generates no applications", change: func(s *situation) {
			s.record.Entries, s.rendering.Objects = nil, nil
			s.record.Applications["shop/child"] = record.Application{}
			s.rendering.Nodes[0].Set = &spec.Set{}
		}},
		{name: "a set may be empty", want: converge, change: func(s *situation) {
			s.rendering.Objects = nil
			s.rendering.Nodes[0].Set = &spec.Set{}
			s.policy().AllowEmpty = true
		}},
	} {
		t.Run(test.name, func(t *testing.T) {
			s := &situation{record: recordAfter(shop(configMap("a", "1"), configMap("b", "1")))}
			s.observed = map[object.ID]record.Observed{}
			s.in, s.rendering = shop(configMap("a", "1"), configMap("b", "1"))
			test.change(s)
			prior, err := Refresh(State{}, record.Observation{Record: s.record, Objects: s.observed}, Display{})
			checkError(t, err, "")

			proposal, err := Propose(s.record.ID, prior, s.in, s.rendering, Display{})
			checkError(t, err, test.err)
			if err != nil {
				return
			}
			if proposal.Converge != (test.want == converge) || proposal.LeaveDrift != (test.want == leaveDrift) {
				t.Errorf("converge is %t and leave drift %t, want %s", proposal.Converge, proposal.LeaveDrift, test.want)
			}
			wantRendered := prior.Rendered
			if test.want == converge {
				wantRendered, _ = ShowMasked(s.rendering.Tree, Display{}, s.record.Ledger.Mask)
			}
			if !maps.Equal(proposal.Rendered, wantRendered) {
				t.Errorf("rendered is %v, want %v", proposal.Rendered, wantRendered)
			}
			if got := summaries(proposal.Warnings); !slices.Equal(got, test.warnings) {
				t.Errorf("the warnings are %q, want %q", got, test.warnings)
			}
			commit := proposal.Revisions["deploy@main"]
			if commit != cmp.Or(test.commit, "c1") || proposal.RevisionsMayMove != test.mayMove {
				t.Errorf("the commit is %s, and may move: %t", commit, proposal.RevisionsMayMove)
			}
		})
	}
}

func TestWhatAMoveInIsToldOfItsPredecessor(t *testing.T) {
	_, rendering := shop(configMap("a", "1"))
	rendering.Nodes[0].Spec.Sources = []spec.Source{{Helm: &spec.Helm{Namespace: "web"}}}
	for _, test := range []struct {
		name string
		from owner.Predecessor
		want []string
	}{
		{"no move", owner.Predecessor{}, nil},
		{"the same release", owner.Predecessor{Release: "shop", Namespace: "web"}, []string{"A running deployment moves into this resource"}},
		{"another name", owner.Predecessor{Release: "store", Namespace: "web"}, []string{"The sources have another release"}},
		{"another namespace", owner.Predecessor{Release: "shop", Namespace: "x"}, []string{"The sources have another release"}},
		{"a rendered object", owner.Predecessor{Object: configMap("a", "").ID}, []string{"A running deployment moves into this resource"}},
		{"another object", owner.Predecessor{Object: configMap("b", "").ID}, []string{"The sources lack the moved object"}},
	} {
		found := Memory{Predecessor: test.from, Inheritance: Inheritance{Keys: map[string]string{}}}
		if got := summaries(predecessorWarnings(rendering.Tree, found)); !slices.Equal(got, test.want) {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}
