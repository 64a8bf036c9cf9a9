package store

import (
	"context"
	"encoding/json"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// Generated values that have to outlive their record are set aside in a Secret of their own, as plain JSON.
const (
	generatedKey = "generated"
	holdersKey   = "holders"
)

// SetAside is the content of the Secret that GeneratedName names.
type SetAside struct {
	Values Generated
	// Holders stand in for the values that were lost with a record.
	Holders []Holder
}

// Holder is a deleted object that had generated values, as it last ran.
type Holder struct {
	ID object.ID `json:"id"`
	// Rotation is the rotate_generated that its values were made under.
	Rotation string         `json:"rotation,omitempty"`
	Object   map[string]any `json:"object"`
}

// Generated is record.Vault.Generated.
type Generated = map[string]map[string]json.RawMessage

// GeneratedName returns the name of the Secret, in the control namespace, in which id's generated values are set aside.
func GeneratedName(id string) string {
	_, name := record.SplitID(id)
	return "gitops-generated." + name
}

// LoadGenerated returns what is set aside for id, or nil.
func (s Store) LoadGenerated(ctx context.Context, id string) (*SetAside, error) {
	namespace, _ := record.SplitID(id)
	secret, err := s.get(ctx, namespace, GeneratedName(id))
	if secret == nil {
		return nil, err
	}
	var aside SetAside
	err = json.Unmarshal(secret.Data[generatedKey], &aside.Values)
	if holders := secret.Data[holdersKey]; err == nil && holders != nil {
		err = json.Unmarshal(holders, &aside.Holders)
	}
	if err != nil {
		return nil, hint.With(fmt.Errorf("the Secret %s/%s is damaged", namespace, secret.Name),
			"Restore it, or delete it to have its values regenerated.")
	}
	return &aside, nil
}

// SaveGenerated sets values aside for id, in the place of any others.
func (s Store) SaveGenerated(ctx context.Context, id string, aside SetAside) error {
	values, err := json.Marshal(aside.Values)
	if err != nil {
		return err
	}
	holders, err := json.Marshal(aside.Holders)
	if err != nil {
		return err
	}
	namespace, _ := record.SplitID(id)
	secret := &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: GeneratedName(id)},
		Type:       owner.Prefix + generatedKey,
		Data:       map[string][]byte{generatedKey: values, holdersKey: holders},
	}
	existing, err := s.get(ctx, namespace, secret.Name)
	if err != nil {
		return err
	}
	if existing != nil {
		secret.ResourceVersion = existing.ResourceVersion
	}
	_, err = s.put(ctx, secret)
	return err
}

// DeleteGenerated removes the values that are set aside for id.
func (s Store) DeleteGenerated(ctx context.Context, id string) error {
	namespace, _ := record.SplitID(id)
	return s.deleteSecret(ctx, namespace, GeneratedName(id), nil)
}
