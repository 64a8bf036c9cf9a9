package write

import (
	"errors"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
)

func TestForHowLongAWriteIsMadeAgain(t *testing.T) {
	for name, c := range map[string]struct {
		failure error
		want    time.Duration
	}{
		"a webhook that is down":     {errors.New(`failed calling webhook "policy"`), cluster.Forever},
		"a conversion that fails":    {errors.New("conversion webhook for widgets failed"), cluster.Forever},
		"a conflict":                 {apierrors.NewConflict(schema.GroupResource{}, "web", errors.New("changed")), time.Minute},
		"a new quota":                {errors.New("status unknown for quota: all"), time.Minute},
		"a new namespace":            {errors.New("error looking up service account shop/default"), time.Minute},
		"a kind that will come late": {cluster.ErrNotServed, cluster.Forever},
		"a denial":                   {errors.New("denied the request"), 0},
	} {
		if got := RetryWindow(c.failure); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
