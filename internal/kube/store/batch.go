package store

import (
	"context"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
)

// smallRecord is the largest payload that a Batch has. A larger record has so many objects that listing them
// separately adds little to its own refresh, while a shared list of them would slow every other resource.
const smallRecord = 16 << 10

// Batch is the small records of a namespace at one moment, not yet decoded.
type Batch struct {
	store Store
	// Heads are by the Hash of their id.
	Heads map[string]*corev1.Secret
}

// LoadBatch lists the small records of a namespace. It returns nil if the list fails, or has more than most records.
func (s Store) LoadBatch(ctx context.Context, namespace string, most int) *Batch {
	options := metav1.ListOptions{LabelSelector: headSelector, Limit: int64(most) + 1}
	heads, err := s.Client.Secrets(namespace).List(ctx, options)
	if err != nil || len(heads.Items) > most {
		return nil
	}
	batch := &Batch{store: s, Heads: map[string]*corev1.Secret{}}
	for i, head := range heads.Items {
		// A copy of a record under another name is not the record.
		name, isRecord := strings.CutPrefix(head.Name, namePrefix)
		if isRecord && len(head.Data[payloadKey]) <= smallRecord {
			batch.Heads[owner.Hash(namespace+"/"+name)] = &heads.Items[i]
		}
	}
	return batch
}

// Load is Store.Load, for a record that the batch has.
func (b *Batch) Load(ctx context.Context, id string) (*record.Record, error) {
	return decode(b.Heads[owner.Hash(id)], b.store.getter(ctx))
}
