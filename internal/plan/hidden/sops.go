package hidden

import (
	"errors"
	"fmt"
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/sops"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// sopsSettings has files decrypted only in the real render of an apply, and only if the provider writes their values.
func (r *Renderer) sopsSettings() sops.Settings {
	engine := r.config.Root.Engine.Capabilities()
	settings := sops.Settings{Refusals: sopsRefusals(engine)}
	if r.vault != nil && providerDecrypts(engine) {
		settings.Decrypt = r.config.Decrypt
		settings.Note = r.vault.noteSecrets
	}
	return settings
}

// providerDecrypts is false for a controller that is handed the sources, and no values.
func providerDecrypts(engine spec.Capabilities) bool { return !engine.TakesManifest }

// sopsRefusals says which encrypted files an engine would apply as they are.
func sopsRefusals(engine spec.Capabilities) map[sops.Use]error {
	asItIs := fmt.Errorf("%s would not decrypt it", engine.Title)
	switch {
	case !engine.Delegates:
		return nil
	case engine.TakesManifest:
		// A source that names a plugin shows that the controller has it.
		manifests := hint.With(asItIs, `Read it through a KSOPS generator, or use engine = "direct".`)
		return map[sops.Use]error{
			sops.Manifests:   manifests,
			sops.SecretInput: manifests,
			sops.HelmValues: hint.With(asItIs,
				`If it has helm-secrets, list the file in value_files as secrets://FILE. Or use engine = "direct".`),
			sops.HashedKSOPS: hint.With(errors.New("its name gets a hash of the plaintext, which no plan can know"),
				`Remove the annotation needs-hash, or use engine = "direct".`),
		}
	}
	// The provider merges a release's values itself, and hands them over in a Secret.
	manifests := hint.With(asItIs, `Use engine = "direct", or move the values to a chart's value file.`)
	return map[sops.Use]error{sops.Manifests: manifests, sops.SecretInput: manifests, sops.KSOPS: manifests}
}

// Encrypted returns a digest of the encrypted files whose values the provider writes, or "" if there are none.
// It changes when they do. The rendered map may not: a template need not print a placeholder as it is.
func (u Usage) Encrypted() string {
	if len(u.encrypted) == 0 {
		return ""
	}
	return object.Digest(slices.Compact(slices.Sorted(slices.Values(u.encrypted))))
}
