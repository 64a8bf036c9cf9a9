package write

import (
	"errors"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/sample"
)

func TestWhatMayBeRecreated(t *testing.T) {
	everything := spec.Policy{DeleteData: true, DeleteCRDs: true}
	for _, c := range []struct {
		id     string
		policy spec.Policy
		want   bool
	}{
		{"Job.batch shop/migrate", spec.Policy{}, true},
		{"PersistentVolumeClaim shop/data", spec.Policy{}, false},
		{"PersistentVolume data", spec.Policy{}, false},
		{"PersistentVolumeClaim shop/data", everything, true},
		{"Namespace shop", everything, false},
		{"CustomResourceDefinition.apiextensions.k8s.io widgets", everything, false},
	} {
		if got := MayRecreate(record.Applications{"shop": {Policy: c.policy}}, sample.Item(c.id, "shop")); got != c.want {
			t.Errorf("%s under %+v: got %t", c.id, c.policy, got)
		}
	}
}

func TestNothingIsDeletedForAReplacementThatWouldBeRefused(t *testing.T) {
	invalid := func(message string) error {
		faults := field.ErrorList{field.Invalid(field.NewPath("spec"), "", message)}
		return apierrors.NewInvalid(schema.GroupKind{Kind: "Service"}, "web", faults)
	}
	for name, c := range map[string]struct {
		answer error
		want   bool
	}{
		"accepted":                  {nil, false},
		"only the old one is there": {apierrors.NewAlreadyExists(schema.GroupResource{}, "web"), false},
		"the old one has the port":  {invalid("provided port is already allocated"), false},
		"invalid":                   {invalid("must be a number"), true},
		"denied":                    {errors.New("denied the request"), true},
		"no right to create":        {apierrors.NewForbidden(schema.GroupResource{}, "web", errors.New("cannot create resource")), true},
	} {
		if got := refusesReplacement(c.answer); got != c.want {
			t.Errorf("%s: got %t, want %t", name, got, c.want)
		}
	}
}
