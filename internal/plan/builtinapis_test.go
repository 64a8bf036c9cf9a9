package plan

import (
	"slices"
	"testing"
)

func TestBuiltInAPIs(t *testing.T) {
	for _, c := range []struct {
		version, api string
		want         bool
	}{
		{"", "policy/v1/PodDisruptionBudget", true},
		{"", "v1/Secret", true},
		{"", "apiextensions.k8s.io/v1/CustomResourceDefinition", true},
		{"", "policy/v1beta1/PodDisruptionBudget", false},
		{"", "autoscaling/v1/Scale", false},
		{"1.20", "policy/v1/PodDisruptionBudget", false},
		{"v1.20.3-eks-1", "policy/v1beta1/PodDisruptionBudget", true},
		{"1.29", "admissionregistration.k8s.io/v1beta1/ValidatingAdmissionPolicy", false},
	} {
		if slices.Contains(builtInAPIs(c.version), c.api) != c.want {
			t.Errorf("%q serves %s: %t", c.version, c.api, !c.want)
		}
	}
}
