package hidden

import (
	"context"
	"maps"
	"slices"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/sops"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

func TestWhoDecrypts(t *testing.T) {
	decrypt := func(context.Context, []byte, sops.Format) ([]byte, error) { return nil, nil }
	for name, c := range map[string]struct {
		engine   spec.Engine
		vault    *Vault
		decrypts bool
		refuses  []sops.Use
	}{
		"no plan":                   {engine: spec.Direct},
		"a direct apply":            {engine: spec.Direct, vault: &Vault{}, decrypts: true},
		"an apply of Flux's values": {engine: spec.Flux, vault: &Vault{}, decrypts: true, refuses: []sops.Use{sops.Manifests, sops.SecretInput, sops.KSOPS}},
		"Argo CD, with its plugins": {engine: spec.ArgoCD, vault: &Vault{}, refuses: []sops.Use{sops.Manifests, sops.SecretInput, sops.HelmValues, sops.HashedKSOPS}},
	} {
		t.Run(name, func(t *testing.T) {
			config := Config{Root: tree.Root{Engine: c.engine}, Decrypt: decrypt}
			settings := NewRenderer(config, Prior{}, Cluster{}, c.vault).sopsSettings()
			refused := slices.Sorted(maps.Keys(settings.Refusals))
			if (settings.Decrypt != nil) != c.decrypts || !slices.Equal(refused, c.refuses) {
				t.Errorf("decrypts: %t, refuses: %v", settings.Decrypt != nil, refused)
			}
		})
	}
}
