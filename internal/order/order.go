// Package order sorts objects into waves, and a wave's objects into tiers. The objects
// of a tier are independent of each other, and go in parallel.
package order

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/object"
)

// The kinds that others need, by tier. Every other kind comes after them: a pod that
// started before its ConfigMap was updated would keep the old configuration.
var applyTiers = [][]string{
	{"Namespace", "CustomResourceDefinition"},
	{"ServiceAccount", "Role", "ClusterRole", "ResourceQuota", "LimitRange", "NetworkPolicy", "StorageClass", "PriorityClass", "RuntimeClass", "IngressClass"},
	{"Secret", "ConfigMap", "RoleBinding", "ClusterRoleBinding", "PersistentVolume", "PersistentVolumeClaim", "Service"},
}

func applyTier(id object.ID) int {
	tier := slices.IndexFunc(applyTiers, func(kinds []string) bool { return slices.Contains(kinds, id.Kind) })
	if tier < 0 || !object.IsBuiltIn(id.Group) {
		return len(applyTiers)
	}
	return tier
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

// ForApply returns items in the tiers in which they are applied.
func ForApply[T any](items []T, idOf func(T) object.ID) [][]T {
	return group(items, func(item T) int { return applyTier(idOf(item)) })
}

// ForDelete returns items in the tiers in which they are deleted.
func ForDelete[T any](items []T, idOf func(T) object.ID) [][]T {
	return group(items, func(item T) int { return deleteTier(idOf(item)) })
}

func group[T any](items []T, tierOf func(T) int) [][]T {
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

// Wave is the objects and the child applications that are applied together.
type Wave[O, C any] struct {
	Objects  []O
	Children []C
}

// Waves returns an application's objects and children in the order of their sync waves.
func Waves[O, C any](objects []O, waveOfObject func(O) int, children []C, waveOfChild func(C) int) []Wave[O, C] {
	byNumber := map[int]Wave[O, C]{}
	for _, obj := range objects {
		wave := byNumber[waveOfObject(obj)]
		wave.Objects = append(wave.Objects, obj)
		byNumber[waveOfObject(obj)] = wave
	}
	for _, child := range children {
		wave := byNumber[waveOfChild(child)]
		wave.Children = append(wave.Children, child)
		byNumber[waveOfChild(child)] = wave
	}
	var waves []Wave[O, C]
	for _, number := range slices.Sorted(maps.Keys(byNumber)) {
		waves = append(waves, byNumber[number])
	}
	return waves
}

// Hooks sorts hooks by weight. Those of one weight go in the tiers of ordinary objects,
// so that a Job finds its service account, and then by name.
func Hooks[T any](hooks []T, objectOf func(T) *unstructured.Unstructured) {
	slices.SortStableFunc(hooks, func(a, b T) int {
		first, second := objectOf(a), objectOf(b)
		return cmp.Or(
			cmp.Compare(object.WeightOf(first), object.WeightOf(second)),
			cmp.Compare(applyTier(object.IDOf("", first)), applyTier(object.IDOf("", second))),
			cmp.Compare(first.GetName(), second.GetName()),
		)
	})
}
