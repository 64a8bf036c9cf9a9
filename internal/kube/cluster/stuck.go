package cluster

import (
	"context"
	"errors"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

// ErrStuck means that the API server cannot list a custom kind for now. Its objects can still be read by name.
var ErrStuck = errors.New("the API server cannot list the kind")

// ListUnlessStuck is List for a caller that has another way to read. A server that cannot fill its cache of a kind, as
// when a conversion webhook is down, asks for the list to be sent again later, and client-go obeys for minutes.
func (c *Client) ListUnlessStuck(ctx context.Context, query Query) ([]unstructured.Unstructured, string, error) {
	if object.IsBuiltIn(query.Resource.Group) {
		return c.List(ctx, query)
	}
	items, version, err := decodeList(c.listRequest(query).MaxRetries(0).Do(ctx))
	switch {
	case err == nil:
		return items, version, nil
	case IsConversionFault(err), isCacheUnready(err):
		return nil, "", ErrStuck
	}
	return c.List(ctx, query)
}

func isCacheUnready(err error) bool {
	return apierrors.IsTooManyRequests(err) && strings.Contains(err.Error(), "storage is (re)initializing")
}
