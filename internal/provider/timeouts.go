package provider

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
)

const defaultTimeout = 10 * time.Minute

var durationCheck = check{"duration", func(text string) error {
	if parsed, err := time.ParseDuration(text); err != nil || parsed <= 0 {
		return errors.New(`a duration is a positive number with a unit, such as "90s", "10m" or "1h"`)
	}
	return nil
}}

func timeoutsAttribute() schema.Attribute {
	timeout := func(operation string) schema.Attribute {
		return optionalText("How long "+operation+" may take, such as `90s` or `1h`. Default: `10m`.", durationCheck)
	}
	return optionalObject("Time limits for creating, updating and destroying the resource.", attributeMap{
		"create": timeout("the first apply"), "update": timeout("a later apply"),
		"delete": timeout("a destroy, or the rollback of a failed apply,"),
	})
}

func parseTimeout(text string) time.Duration {
	limit, _ := time.ParseDuration(text)
	return cmp.Or(limit, defaultTimeout)
}

func (a attributes) timeout(operation string) time.Duration {
	return parseTimeout(attributesOf(a["timeouts"]).text(operation))
}

// withTimeout limits ctx to the resource's timeout for an operation.
func withTimeout(ctx context.Context, resource attributes, operation string) (context.Context, context.CancelFunc) {
	return context.WithTimeout(ctx, resource.timeout(operation))
}
