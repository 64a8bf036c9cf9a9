package plan

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kubejson "k8s.io/apimachinery/pkg/util/json"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/credential"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/drift"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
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
func shownDrift(mask object.Mask, entry *record.Entry, observed record.Observed) []string {
	if observed.IsClean() {
		return nil
	}
	shown := *entry
	shown.ID = mask.ShownID(entry.ShownID())
	sentences := driftSentences(&shown, observed)
	for i := range sentences {
		sentences[i] = object.WithoutHashes(sentences[i])
	}
	return sentences
}

// masksSecretsOnly reports whether the rendered map was last written by a release that masked less.
func (s State) masksSecretsOnly() bool { return s.Memory.Applied != "" && !s.Memory.Conceals }

// concealEntries brings such a map up to date, for the parts that the next one takes from it: ignored fields, held
// applications, and the objects of a lost record.
func concealEntries(rendered map[string]string, mask object.Mask) map[string]string {
	concealed := map[string]string{}
	for key, text := range rendered {
		obj := &unstructured.Unstructured{}
		if kubejson.Unmarshal([]byte(text), &obj.Object) != nil {
			// It is a digest.
			concealed[key] = text
			continue
		}
		path, _, _ := strings.Cut(key, ": ")
		_, cluster, _ := strings.Cut(path, "@")
		name := obj.GetName()
		object.ReplaceConcealed(obj, mask.Replacer(cluster))
		concealed[strings.Replace(key, "/"+name, "/"+obj.GetName(), 1)] = object.Printable(obj.Object)
	}
	return concealed
}
