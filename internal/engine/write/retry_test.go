package write

import (
	"errors"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/sample"
)

func TestForHowLongAWriteIsMadeAgain(t *testing.T) {
	const lateKind = "SkipDryRunOnMissingResource=true"
	for name, c := range map[string]struct {
		failure error
		option  string
		want    time.Duration
	}{
		"a webhook that is down":     {errors.New(`failed calling webhook "policy"`), "", cluster.Forever},
		"a conversion that fails":    {errors.New("conversion webhook for widgets failed"), "", cluster.Forever},
		"a conflict":                 {apierrors.NewConflict(schema.GroupResource{}, "web", errors.New("changed")), "", time.Minute},
		"a new quota":                {errors.New("status unknown for quota: all"), "", time.Minute},
		"a new namespace":            {errors.New("error looking up service account shop/default"), "", time.Minute},
		"a missing kind":             {cluster.ErrNotServed, "", time.Minute},
		"a kind that will come late": {cluster.ErrNotServed, lateKind, cluster.Forever},
		"a denial":                   {errors.New("denied the request"), lateKind, 0},
	} {
		item := sample.Item("Widget.example.com shop/web", "shop")
		item.Markers.SyncOptions = []string{c.option}
		if got := RetryWindowFor(nil, item)(c.failure); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
