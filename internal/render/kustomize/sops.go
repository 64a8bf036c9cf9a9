package kustomize

import (
	"cmp"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/sops"
)

// opener opens the files that the library reads.
func (b *builder) opener() *sops.Opener { return cmp.Or(b.options.forNames, b.options.SOPS) }

// asManifests is asYAML for a file that may be encrypted.
func (b *builder) asManifests(name string, data []byte) ([]byte, error) {
	opened, err := b.opener().Open(sops.Manifests, name, data)
	if err != nil {
		return nil, err
	}
	return asYAML(name, opened)
}

// prepareSecretInputs opens the encrypted files of k's secretGenerator. Those of a configMapGenerator stay as they are,
// for whatever reads the ConfigMap to decrypt.
func (b *builder) prepareSecretInputs(k *kustomization) error {
	open := func(name string, data []byte) ([]byte, error) { return b.opener().Open(sops.SecretInput, name, data) }
	for _, generator := range k.SecretGenerator {
		for _, entry := range withoutEmpty(generatorFiles(generator.KvPairSources)) {
			data, err := k.read(entry)
			if err == nil && sops.IsEncrypted(entry, data) {
				err = b.prepareText(k, entry, open)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}
