package intercept

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/mitchellh/copystructure"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

func (c *site) Lookup(apiVersion, kind, namespace, name string) (map[string]any, error) {
	const next = "Check that the provider may read that object, or set the value that the chart would take from it."
	s := c.session
	s.usage.Lookup = true
	if s.host.Lookup == nil {
		return map[string]any{}, nil
	}
	found, err := s.host.Lookup(s.ctx, LookupQuery{APIVersion: apiVersion, Kind: kind, Namespace: namespace, Name: name})
	switch {
	case err != nil && s.host.Real:
		// The cause may repeat the query, which a template can make of a secret.
		return nil, s.fail(hint.With(errors.New("lookup failed"), next))
	case err != nil:
		return nil, s.fail(hint.With(fmt.Errorf("lookup: %w", err), next))
	case found == nil:
		return map[string]any{}, nil
	}
	s.sawSecrets = s.sawSecrets || kind == "Secret"
	if _, err := c.SplicedWhole(reflect.ValueOf(found)); err != nil {
		return nil, err
	}
	// Templates can change what they are given.
	copied, err := copystructure.Copy(found)
	if err != nil {
		return nil, err
	}
	return copied.(map[string]any), nil
}
