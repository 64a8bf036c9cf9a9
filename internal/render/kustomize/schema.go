package kustomize

import (
	"fmt"

	"sigs.k8s.io/kustomize/kyaml/openapi"
)

// withSchema runs use in a worker, which has the library's global OpenAPI schema to itself.
// If use replaces the schema, the schema is reset before and after it. Otherwise
// the built-in schema stays, as parsing it takes longer than most builds.
func withSchema(replaces bool, use func() error) (err error) {
	if replaces {
		openapi.ResetOpenAPI()
		defer openapi.ResetOpenAPI()
	}
	defer func() {
		// The library panics on an invalid schema, and on some malformed objects.
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	return use()
}
