// Package headroom spares a short run most of its garbage collections. Import it for that effect.
//
// Terraform starts the provider three times for one plan, and each start would collect twice before main.
// This package imports nothing, so it is initialised before the libraries that allocate.
package headroom

// reserved counts as live, which raises the collector's goal. Nothing touches it, so it takes no memory itself.
var reserved []byte

func init() { reserved = make([]byte, 48<<20) }
