// Package acceptance tests the built provider as its users run it: through real
// Terraform, against a real control plane and a real git server. All tests share
// one cluster and run in parallel, each in namespaces of its own.
package acceptance
