package session

import (
	"errors"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/adopt"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/sample"
)

func TestWhatHasChangedHandsDuringARunIsNotAdopted(t *testing.T) {
	markedBy := func(id, disclaimer string) *unstructured.Unstructured {
		return sample.Object("{metadata: {annotations: {" + owner.Key + ": '" + id + "', " + owner.DisclaimerKey + ": '" + disclaimer + "'}}}")
	}
	ours, former, others := markedBy("control/shop", ""), markedBy("control/former", ""), markedBy("control/other", "")
	for name, c := range map[string]struct {
		first, now *unstructured.Unstructured
		isTaken    bool
	}{
		"still ours":                      {ours, ours, false},
		"under our former name":           {nil, former, false},
		"stripped of its mark":            {ours, markedBy("", ""), false},
		"deleted":                         {ours, nil, false},
		"the adoption that the plan knew": {others, others, false},
		"a new implicit namespace":        {nil, markedBy("control/other", owner.Implicit), false},
		"taken from us":                   {ours, others, true},
		"made by another":                 {nil, others, true},
		"adopted by a third first":        {others, markedBy("control/third", ""), true},
	} {
		id := sample.ID("Service shop/web")
		guard := newOwnerGuard("control/shop", adopt.Policy{Names: owner.Names{"control/shop", "control/former"}, Mode: adopt.All}, nil, nil)
		guard.Saw(id, c.first)
		if err := guard.CheckNotTaken(id, c.now); errors.Is(err, ErrTaken) != c.isTaken {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
