package object

import (
	"testing"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/kubernetes/scheme"
)

func TestBuiltInGroupsAreThoseOfClientGo(t *testing.T) {
	// The two extension servers have clients of their own.
	want := sets.New("apiextensions.k8s.io", "apiregistration.k8s.io")
	for _, version := range scheme.Scheme.PrioritizedVersionsAllGroups() {
		want.Insert(version.Group)
	}
	if differing := want.SymmetricDifference(builtInGroups); differing.Len() > 0 {
		t.Errorf("builtInGroups and client-go differ in %q", sets.List(differing))
	}
}
