package appset

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/limit"
)

func TestAResourceSetHasATimeLimit(t *testing.T) {
	ctx := limit.WithBudget(t.Context(), limit.Budget{Time: time.Millisecond})
	inputs := slices.Repeat([]map[string]any{{}}, 200)
	_, err := ExecuteResourceSet(ctx, []string{"<< range until 10000 >><< end >>"}, inputs)
	if !errors.Is(err, limit.ErrExceeded) || !strings.Contains(err.Error(), "takes more than 1ms") {
		t.Errorf("got %v", err)
	}
}
