package plan

import (
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/credential"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/drift"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// knownSecrets returns all the values that a resource hides. Only live values may be searched for them: a search of
// rendered text would let a pull request test guesses.
func knownSecrets(observation record.Observation) credential.Known {
	rec := observation.Record
	values := []any{observation.Sensitive, rec.Vault.WriteOnly}
	for _, generated := range rec.Vault.Generated {
		values = append(values, object.Unstructured(generated))
	}
	secrets := object.Hidden(values, nil)
	for _, entry := range rec.Entries {
		secrets = append(secrets, entry.Hidden()...)
	}
	for _, hook := range rec.Hooks {
		secrets = append(secrets, hook.Hidden()...)
	}
	return credential.NewKnown(secrets, object.ShortestKnown)
}

// withoutKnown removes known secrets from the live side of changes. A secret may be a key, so a path is cut before it.
func withoutKnown(changes []drift.Change, known credential.Known) []drift.Change {
	changes = slices.Clone(changes)
	for i, change := range changes {
		last := len(change.Path) - 1
		// The steps before the last are the manifest's, and so is the last unless it was added.
		if change.Verb == drift.Added && last > 0 && known.In(string(change.Path[last])) {
			changes[i].Verb = drift.Changed
			changes[i].Path = change.Path[:last]
			changes[i].Value = hiddenChange
			continue
		}
		changes[i].Value = object.ReplaceTexts(change.Value, func(text string) string {
			return known.Replace(text, func(string) string { return object.Sensitive })
		})
	}
	return changes
}

// shownDrift returns an object's part of the attribute drift, with the object's name as its entry shows it.
func shownDrift(memory Memory, entry *record.Entry, observed record.Observed) []string {
	if observed.IsClean() {
		return nil
	}
	shown := *entry
	shown.ID = memory.shownMask().ShownID(entry.ShownID())
	sentences := driftSentences(&shown, observed)
	for i := range sentences {
		sentences[i] = memory.HashedNames.Redact(object.WithoutHashes(sentences[i]))
	}
	return sentences
}

// HashedNamesOf returns the names in a tree whose hashes are masked.
func HashedNamesOf(t *tree.Tree) (names object.HashedNames) {
	for _, obj := range slices.Concat(t.Objects, t.Hooks) {
		names = names.With(obj.ID.Cluster, obj.Object, obj.Templated)
	}
	return names
}

// HashedNamesIn is HashedNamesOf for the tree that a record has.
func HashedNamesIn(rec *record.Record) (names object.HashedNames) {
	for _, entry := range rec.Entries {
		if entry.Role == record.Rendered {
			names = names.With(entry.Cluster, entry.AsShown(), entry.Templated)
		}
	}
	for _, hook := range rec.Hooks {
		if !rec.Applications[hook.Path()].Gone {
			names = names.With(hook.Cluster, hook.AsShown(), hook.Templated)
		}
	}
	return names
}

// shownMask returns the mask under which the state has its entries.
func (m Memory) shownMask() object.Mask { return m.Mask.Hiding(m.HashedNames) }

// maskFor returns the mask under which a plan shows a tree.
func (m Memory) maskFor(t *tree.Tree) object.Mask { return m.Mask.Hiding(HashedNamesOf(t)) }
