package compatibility

import (
	"cmp"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/standalone"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/lifecycle"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
)

// No fixture has every key: some are stored only during a rename, say.
func TestStoredKeysOnlyGrow(t *testing.T) {
	now := surface{}
	now.addStored("record", reflect.TypeFor[record.Record](), nil)
	now.addStored("memory", reflect.TypeFor[plan.Memory](), nil)
	now.addStored("standalone", reflect.TypeFor[standalone.Memory](), nil)
	now.addStored("patch", reflect.TypeFor[lifecycle.PatchMemory](), nil)
	checkSnapshot(t, "stored.txt", now)
}

// addStored adds the JSON form of a type. It does not go into the types that enclose it again.
func (s surface) addStored(name string, of reflect.Type, enclosing []reflect.Type) {
	kind := of.Kind().String()
	switch within := append(slices.Clone(enclosing), of); {
	case of.Kind() == reflect.Pointer:
		s.addStored(name, of.Elem(), enclosing)
		return
	case of.Implements(reflect.TypeFor[json.Marshaler]()) || of.Kind() == reflect.Interface || slices.Contains(enclosing, of):
		kind = "any"
	case of.Kind() == reflect.Slice && of.Elem().Kind() == reflect.Uint8:
		kind = "base64"
	case of.Kind() == reflect.Slice || of.Kind() == reflect.Map:
		s.addStored(name+".*", of.Elem(), within)
	case of.Kind() == reflect.Struct:
		for field := range of.Fields() {
			switch key, _, _ := strings.Cut(field.Tag.Get("json"), ","); {
			case field.Anonymous && key == "":
				s.addStored(name, field.Type, within)
			case field.IsExported() && key != "-":
				s.addStored(name+"."+cmp.Or(key, field.Name), field.Type, within)
			}
		}
	}
	s.add(name, kind, nil)
}
