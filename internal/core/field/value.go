package field

import (
	"fmt"

	"k8s.io/apimachinery/pkg/api/resource"
)

// IsQuantityOf reports whether got is the canonical form of the quantity that was sent, as 500m is of 0.5.
func IsQuantityOf(got, sent any) bool {
	quantity, err := resource.ParseQuantity(fmt.Sprint(sent))
	return err == nil && quantity.String() == fmt.Sprint(got)
}

// IsEmpty reports whether value is null, or an empty string, list or map.
func IsEmpty(value any) bool {
	switch value := value.(type) {
	case []any:
		return len(value) == 0
	case map[string]any:
		return len(value) == 0
	}
	return value == nil || value == ""
}
