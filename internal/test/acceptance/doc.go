// Package acceptance tests the built provider as its users run it: through real
// Terraform, against a real control plane and a real git server. All tests share
// one cluster and run in parallel, each in namespaces of its own.
//
// A Terraform command costs about half a CPU second, and a cluster of a test's own about ten.
// So the variants of a decision belong in a table test of its package. Variants that need the real
// API server share one application, with an object for each.
package acceptance
