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
	// HasFinalizers reports that a controller has to let it go.
	HasFinalizers bool
}

// ForDelete returns the positions of departures, in the tiers in which they are deleted:
// the waves in reverse, and each wave's kinds in reverse. An instance that waits on a
// finalizer goes no later than the workloads that came with its CRD, one of which clears it.
func ForDelete(departures []Departure) (tiers [][]int) {
	type scope struct{ cluster, name string }
	definers, lastWorkloads := map[scope]string{}, map[string][]int{}
	for _, d := range departures {
		if d.Defines != "" {
			definers[scope{d.Cluster, d.Defines}] = d.Application
		}
		if last, found := lastWorkloads[d.Application]; d.Group == "apps" && (!found || CompareWaves(d.Waves, last) > 0) {
			lastWorkloads[d.Application] = d.Waves
		}
	}
	positions, waves := make([]int, len(departures)), make([][]int, len(departures))
	for i, d := range departures {
		positions[i], waves[i] = i, d.Waves
		if controller, found := lastWorkloads[definers[scope{d.Cluster, d.GroupKind().String()}]]; found && d.HasFinalizers && CompareWaves(controller, d.Waves) > 0 {
			waves[i] = controller
		}
	}
	compare := func(a, b int) int {
		return cmp.Or(CompareWaves(waves[b], waves[a]), cmp.Compare(deleteTier(departures[a].ID), deleteTier(departures[b].ID)))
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

// CompareWaves orders two paths of waves as an apply reaches them. A missing wave is 0.
func CompareWaves(a, b []int) int {
	length := max(len(a), len(b))
	padded := func(waves []int) []int { return append(slices.Clip(waves), make([]int, length-len(waves))...) }
	return slices.Compare(padded(a), padded(b))
}

// Custom resources go while their controller still runs, and webhooks before the
// Service that would otherwise leave them refusing every request.
func deleteTier(id object.ID) int {
	switch {
	case !object.IsBuiltIn(id.Group):
		return -len(applyTiers) - 2
	case id.Group == "admissionregistration.k8s.io", id.Kind == "APIService":
		return -len(applyTiers) - 1
	}
	return -applyTier(id)
}
