// Package order sorts objects into waves, and a wave's objects into tiers. The objects
// of a tier are independent of each other, and go in parallel.
package order

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

// The kinds that others need, by tier. Every other kind comes after them: a pod that
// started before its ConfigMap was updated would keep the old configuration.
var applyTiers = [][]string{
	{"Namespace", "CustomResourceDefinition"},
	{
		"ServiceAccount", "Role", "ClusterRole", "ResourceQuota", "LimitRange", "NetworkPolicy",
		"StorageClass", "PriorityClass", "RuntimeClass", "IngressClass",
	},
	{"Secret", "ConfigMap", "RoleBinding", "ClusterRoleBinding", "PersistentVolume", "PersistentVolumeClaim", "Service"},
}

func applyTier(id object.ID) int {
	tier := slices.IndexFunc(applyTiers, func(kinds []string) bool { return slices.Contains(kinds, id.Kind) })
	if tier < 0 || !object.IsBuiltIn(id.Group) {
		return len(applyTiers)
	}
	return tier
}

// ForApply returns items in the tiers in which they are applied.
func ForApply[T any](items []T, idOf func(T) object.ID) [][]T {
	return Group(items, func(item T) int { return applyTier(idOf(item)) })
}

// Group returns items in groups of one number, the lowest first.
func Group[T any](items []T, tierOf func(T) int) [][]T {
	byTier := map[int][]T{}
	for _, item := range items {
		byTier[tierOf(item)] = append(byTier[tierOf(item)], item)
	}
	var tiers [][]T
	for _, tier := range slices.Sorted(maps.Keys(byTier)) {
		tiers = append(tiers, byTier[tier])
	}
	return tiers
}

// FirstWave comes before any wave that an annotation can give.
const FirstWave = math.MinInt

// Hooks sorts the hooks of a phase into waves, and those into tiers, so that a Job finds
// its service account. A tier is sorted by name.
func Hooks[T any](hooks []T, objectOf func(T) *unstructured.Unstructured) (tiers [][]T) {
	byName := func(a, b T) int { return cmp.Compare(objectOf(a).GetName(), objectOf(b).GetName()) }
	idOf := func(hook T) object.ID { return object.IDOf("", objectOf(hook)) }
	waveOf := func(hook T) int {
		// A wave that is no number counts as 0.
		wave, _ := object.WaveOf(objectOf(hook))
		return wave
	}
	for _, wave := range Group(slices.SortedStableFunc(slices.Values(hooks), byName), waveOf) {
		tiers = append(tiers, ForApply(wave, idOf)...)
	}
	return tiers
}

// IsNeededByOthers reports whether an object is applied before the workloads of its wave.
func IsNeededByOthers(id object.ID) bool { return applyTier(id) < len(applyTiers) }
