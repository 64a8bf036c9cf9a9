package kustomize

import (
	"context"
	"fmt"

	"sigs.k8s.io/kustomize/kyaml/openapi"
)

// schemaTurn is held while the library runs. Its OpenAPI schema is global, and
// it reads and fills that without a lock.
var schemaTurn = make(chan struct{}, 1)

// withSchema runs use alone. If that replaces the schema, it starts from a clean
// one and leaves a clean one; otherwise the built-in schema stays, as parsing it
// takes longer than most builds.
func withSchema(ctx context.Context, replaces bool, use func() error) (err error) {
	select {
	case schemaTurn <- struct{}{}:
		defer func() { <-schemaTurn }()
	case <-ctx.Done():
		return ctx.Err()
	}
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
