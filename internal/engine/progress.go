package engine

import "github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"

// Progress takes the lines that say how far an operation is.
type Progress func(line string)

// Hiding returns a Progress whose lines lack the hashes of some names.
func (p Progress) Hiding(names object.HashedNames) Progress {
	if p == nil {
		return nil
	}
	return func(line string) { p(names.Redact(line)) }
}
