package order

import (
	"cmp"
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

// Departure is what the order of deletion needs to know about an object.
type Departure struct {
	object.ID
	// Application is the path of its application.
	Application string
	// Waves are those of the applications from the root down to it, and then its own.
	Waves []int
	// Defines is the kind that a CRD adds, as "<Kind>.<group>".
	Defines string
	// HasFinalizers reports that the object stays until a controller clears its finalizers.
	HasFinalizers bool
}

// ForDelete returns the positions of departures, in the tiers in which they are deleted:
// the waves in reverse, and each wave's kinds in reverse.
func ForDelete(departures []Departure) (tiers [][]int) {
	waves := deletionWaves(departures)
	positions := make([]int, len(departures))
	for i := range positions {
		positions[i] = i
	}
	compare := func(a, b int) int {
		byKind := cmp.Compare(deleteTier(departures[a].ID), deleteTier(departures[b].ID))
		return cmp.Or(CompareWaves(waves[b], waves[a]), byKind)
	}
	slices.SortStableFunc(positions, compare)
	for i, position := range positions {
		if i == 0 || compare(positions[i-1], position) != 0 {
			tiers = append(tiers, nil)
		}
		tiers[len(tiers)-1] = append(tiers[len(tiers)-1], position)
	}
	return tiers
}

// deletionWaves returns the waves in which each departure is deleted. Those are its own, except for a custom
// resource with finalizers. That goes no later than the workloads of the application that has brought its
// CRD, because one of them is the controller that clears the finalizers.
func deletionWaves(departures []Departure) [][]int {
	type kind struct{ cluster, name string }
	definers := map[kind]string{}
	lastWorkloads := map[string][]int{}
	for _, d := range departures {
		if d.Defines != "" {
			definers[kind{d.Cluster, d.Defines}] = d.Application
		}
		last, found := lastWorkloads[d.Application]
		isLast := !found || CompareWaves(d.Waves, last) > 0
		if d.Group == "apps" && isLast {
			lastWorkloads[d.Application] = d.Waves
		}
	}
	waves := make([][]int, len(departures))
	for i, d := range departures {
		waves[i] = d.Waves
		definer := definers[kind{d.Cluster, d.GroupKind().String()}]
		controller, found := lastWorkloads[definer]
		if found && d.HasFinalizers && CompareWaves(controller, d.Waves) > 0 {
			waves[i] = controller
		}
	}
	return waves
}

// CompareWaves orders two paths of waves as an apply reaches them. A missing wave is 0.
func CompareWaves(a, b []int) int {
	length := max(len(a), len(b))
	padded := func(waves []int) []int { return append(slices.Clip(waves), make([]int, length-len(waves))...) }
	return slices.Compare(padded(a), padded(b))
}

// deleteTier has custom resources go while their controller still runs, and webhooks
// before the Service that would otherwise leave them refusing every request.
func deleteTier(id object.ID) int {
	switch {
	case !object.IsBuiltIn(id.Group):
		return -len(applyTiers) - 2
	case id.Group == "admissionregistration.k8s.io", id.Kind == "APIService":
		return -len(applyTiers) - 1
	}
	return -applyTier(id)
}
