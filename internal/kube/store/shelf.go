package store

import (
	"context"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
)

// A larger record has so many objects that lists of its own cost it little, and others much.
const smallRecord = 16 << 10

// Shelf is the small records of a namespace at one moment, not yet decoded.
type Shelf struct {
	store Store
	// Heads are by the Hash of their id.
	Heads map[string]*corev1.Secret
}

// Shelve lists a namespace. It returns nil if that fails, or has more than most records.
func (s Store) Shelve(ctx context.Context, namespace string, most int) *Shelf {
	heads, err := s.Client.Secrets(namespace).List(ctx, metav1.ListOptions{LabelSelector: headSelector, Limit: int64(most) + 1})
	if err != nil || len(heads.Items) > most {
		return nil
	}
	shelf := &Shelf{store: s, Heads: map[string]*corev1.Secret{}}
	for i, head := range heads.Items {
		// A copy of a record under another name is not the record.
		name, _ := strings.CutPrefix(head.Name, namePrefix)
		if id := namespace + "/" + name; head.Name == Name(id) && len(head.Data[payloadKey]) <= smallRecord {
			shelf.Heads[owner.Hash(id)] = &heads.Items[i]
		}
	}
	return shelf
}

// Load is Store.Load, for a record that the shelf has.
func (s *Shelf) Load(ctx context.Context, id string) (*record.Record, error) {
	return s.store.open(ctx, s.Heads[owner.Hash(id)])
}
