// Package manual holds the tests that keep the manual's links and quotations true. Its examples need Terraform,
// so the acceptance tests validate those.
package manual
