package standalone

import (
	"context"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
)

// Logins is the memory of the Secrets of Secret.Logins, by their IDs.
type Logins map[string]Memory

// secret returns enough of the remembered Secret to find it. State cannot give it, since it lacks a write-only value.
func (m Memory) secret(ownerID, path string) Secret {
	shown := unstructured.Unstructured{Object: m.Shown}
	return Secret{Owner: ownerID, Path: path, Namespace: shown.GetNamespace(), Name: shown.GetName()}
}

// Observe adds the Secrets, as they are, to the rendered map of s, and returns their drift.
func (l Logins) Observe(
	ctx context.Context, client *cluster.Client, s Secret, rendered map[string]string,
) (sentences []string, err error) {
	for _, id := range slices.Sorted(maps.Keys(l)) {
		login := l[id].secret(s.Owner, s.Path)
		live, err := client.Get(ctx, cluster.Secrets, login.Namespace, login.Name)
		if err != nil {
			return nil, err
		}
		if live == nil {
			sentences = append(sentences, id+" was deleted")
			continue
		}
		entry, drift := Observe(login, l[id], live)
		maps.Copy(rendered, entry)
		sentences = append(sentences, drift...)
	}
	return sentences, nil
}

// Apply writes the logins of s, and deletes those that it no longer has.
// Even with an error, it returns the memory of all that may exist.
func (l Logins) Apply(ctx context.Context, client *cluster.Client, s Secret, formerOwner string) (Logins, error) {
	next := Logins{}
	maps.Copy(next, l)
	unwanted := maps.Clone(next)
	for _, login := range s.Logins {
		id := login.ID().String()
		delete(unwanted, id)
		live, err := client.Get(ctx, cluster.Secrets, login.Namespace, login.Name)
		if err != nil {
			return next, err
		}
		former, isInState := l[id]
		isMarked := live != nil && owner.IsMarked(live, s.Owner)
		applied, err := Apply(ctx, client, login, former, isInState || isMarked)
		if err != nil {
			return next, err
		}
		next[id] = applied
	}
	if err := unwanted.Delete(ctx, client, formerOwner); err != nil {
		return next, err
	}
	for id := range unwanted {
		delete(next, id)
	}
	return next, nil
}

// Delete removes the Secrets that are still their owner's.
func (l Logins) Delete(ctx context.Context, client *cluster.Client, ownerID string) error {
	for _, memory := range l {
		if err := Delete(ctx, client, memory.secret(ownerID, "")); err != nil {
			return err
		}
	}
	return nil
}

// ResumeLogins is Resume for the logins of an imported Secret.
func ResumeLogins(ctx context.Context, client *cluster.Client, s Secret) (Logins, error) {
	logins := Logins{}
	for _, login := range s.Logins {
		live, err := client.Get(ctx, cluster.Secrets, login.Namespace, login.Name)
		if err != nil {
			return nil, err
		}
		if live == nil {
			continue
		}
		if memory := Resume(login, live); memory.Baseline != nil {
			logins[login.ID().String()] = memory
		}
	}
	return logins, nil
}
