package lifecycle

import (
	"context"
	"sync"
	"time"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/pace"
)

// yields are the resources whose bootstrap_only this run turns on. Their records and owner marks still say that
// they have their objects, which other resources may plan to take. It is safe for concurrent use.
type yields struct {
	// byID holds a *yield for each resource.
	byID sync.Map
}

type yield struct {
	// ended is done once the resource's apply is over.
	ended context.Context
	end   context.CancelFunc
}

// longestYield bounds the wait for a yield whose apply Terraform has called off after its plan.
const longestYield = time.Minute

func (y *yields) plan(id string) {
	ended, end := context.WithCancel(context.Background())
	y.byID.Store(id, &yield{ended: ended, end: end})
}

func (y *yields) end(id string) {
	if stored, found := y.byID.Load(id); found {
		stored.(*yield).end()
	}
}

func (y *yields) ids() (ids []string) {
	for id := range y.byID.Range {
		ids = append(ids, id.(string))
	}
	return ids
}

// await returns once the planned yields have been applied. Without depends_on, Terraform does not wait for them.
func (y *yields) await(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, pace.Wait(longestYield))
	defer cancel()
	for _, stored := range y.byID.Range {
		select {
		case <-stored.(*yield).ended.Done():
		case <-ctx.Done():
		}
	}
}
