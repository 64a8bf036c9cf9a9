package engine

import "github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"

// Hiding returns a Progress whose lines lack the hashes of some names.
func (p Progress) Hiding(names object.HashedNames) Progress {
	if p == nil {
		return nil
	}
	return func(line string) { p(names.Redact(line)) }
}
