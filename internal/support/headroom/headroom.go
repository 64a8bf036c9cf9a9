// Package headroom spares a short run most of its garbage collections. Import it for that effect.
//
// Terraform starts the provider three times for one plan, and each start would collect twice before main.
// This package imports nothing, so it is initialised before the libraries that allocate.
package headroom

// Reserved counts as live, which raises the collector's goal. Nothing touches it, so it takes no memory itself.
var Reserved = make([]byte, 48<<20)
