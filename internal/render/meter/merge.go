package meter

import (
	"reflect"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/limit"
)

type dict = map[string]any

func (m *Meter) Merge(target dict, sources ...dict) (any, error) {
	return m.merge("mustMerge", false, target, sources)
}

func (m *Meter) MergeOverwrite(target dict, sources ...dict) (any, error) {
	return m.merge("mustMergeOverwrite", false, target, sources)
}

func (m *Meter) MustMerge(target dict, sources ...dict) (any, error) {
	return m.merge("mustMerge", true, target, sources)
}

func (m *Meter) MustMergeOverwrite(target dict, sources ...dict) (any, error) {
	return m.merge("mustMergeOverwrite", true, target, sources)
}

// merge counts only where the maps overlap. Charts often merge their whole scope
// into a small map, which copies nothing.
func (m *Meter) merge(function string, must bool, target dict, sources []dict) (any, error) {
	merge := sprigFunction[func(dict, ...dict) (any, error)](function)
	for _, source := range sources {
		if err := m.overlap(reflect.ValueOf(target), reflect.ValueOf(source), 0); err != nil {
			return nil, err
		}
		merged, err := merge(target, source)
		if err != nil && must {
			return nil, err
		}
		if err != nil {
			// Sprig's merge and mergeOverwrite also return "" on an error.
			return "", nil
		}
		target = merged.(dict)
	}
	return target, nil
}

func (m *Meter) overlap(target, source reflect.Value, depth int) error {
	target, source = concrete(target), concrete(source)
	if target.Kind() != reflect.Map || source.Kind() != reflect.Map || target.Type().Key() != source.Type().Key() {
		return nil
	}
	if depth > limit.Nesting {
		return m.fail(limit.Exceeded("merged maps contain themselves, or nest more than %d levels deep", limit.Nesting))
	}
	if err := Charge(m, float64(source.Len())*pieceCost); err != nil {
		return err
	}
	for key, value := range source.Seq2() {
		if err := m.overlap(target.MapIndex(key), value, depth+1); err != nil {
			return err
		}
	}
	return nil
}
