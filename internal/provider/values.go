package provider

import (
	"maps"
	"math/big"
	"reflect"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// decode reads, from an object, the attributes that a model of plain Go values has.
// What is null or unknown becomes the zero value.
func decode[Model any](raw tftypes.Value) (model Model) {
	decodeInto(reflect.ValueOf(&model).Elem(), raw)
	return model
}

// decodeInto takes a tenth of the time that the framework's conversions do.
func decodeInto(target reflect.Value, value tftypes.Value) {
	if value.IsNull() || !value.IsKnown() {
		return
	}
	switch target.Kind() {
	case reflect.String:
		target.SetString(as[string](value))
	case reflect.Bool:
		target.SetBool(as[bool](value))
	case reflect.Int, reflect.Int64:
		whole, _ := new(as[big.Float](value)).Int64()
		target.SetInt(whole)
	case reflect.Pointer:
		target.Set(reflect.New(target.Type().Elem()))
		decodeInto(target.Elem(), value)
	case reflect.Slice:
		items := as[[]tftypes.Value](value)
		target.Set(reflect.MakeSlice(target.Type(), len(items), len(items)))
		for i, item := range items {
			decodeInto(target.Index(i), item)
		}
	case reflect.Map:
		target.Set(reflect.MakeMap(target.Type()))
		for key, item := range as[map[string]tftypes.Value](value) {
			element := reflect.New(target.Type().Elem()).Elem()
			decodeInto(element, item)
			target.SetMapIndex(reflect.ValueOf(key), element)
		}
	default:
		fields := as[map[string]tftypes.Value](value)
		for i := range target.NumField() {
			if field := target.Type().Field(i); field.Anonymous {
				decodeInto(target.Field(i), value)
			} else if name := field.Tag.Get("tfsdk"); name != "" {
				decodeInto(target.Field(i), fields[name])
			}
		}
	}
}

// attributes are the top-level values of a resource. Setting them here and not
// through the framework's paths keeps the cost of a large rendered map linear.
type attributes map[string]tftypes.Value

// attributesOf returns a copy of the attributes of an object, or none if it is null.
func attributesOf(object tftypes.Value) attributes {
	return maps.Clone(as[map[string]tftypes.Value](object))
}

// as converts a value whose type the schema guarantees. An unknown one gives the zero value.
func as[T string | bool | big.Float | []tftypes.Value | map[string]tftypes.Value](value tftypes.Value) (converted T) {
	_ = value.As(&converted)
	return converted
}

func (a attributes) object(objectType tftypes.Type) tftypes.Value {
	return tftypes.NewValue(objectType, map[string]tftypes.Value(a))
}

func (a attributes) text(name string) string { return as[string](a[name]) }

func (a attributes) flag(name string) bool { return as[bool](a[name]) }

func (a attributes) texts(name string) []string {
	return convert(as[[]tftypes.Value](a[name]), as[string])
}

func (a attributes) textMap(name string) map[string]string {
	texts := map[string]string{}
	for key, value := range as[map[string]tftypes.Value](a[name]) {
		texts[key] = as[string](value)
	}
	return texts
}

func (a attributes) setText(name, text string) { a[name] = tftypes.NewValue(tftypes.String, text) }

func (a attributes) setTexts(name string, texts []string) {
	values := make([]tftypes.Value, len(texts))
	for i, text := range texts {
		// Terraform quotes a text of one line, and prints a longer one with its control characters.
		values[i] = tftypes.NewValue(tftypes.String, strings.ReplaceAll(text, "\n", `\n`))
	}
	a[name] = tftypes.NewValue(tftypes.List{ElementType: tftypes.String}, values)
}

func (a attributes) setTextMap(name string, texts map[string]string) {
	values := make(map[string]tftypes.Value, len(texts))
	for key, text := range texts {
		values[key] = tftypes.NewValue(tftypes.String, text)
	}
	a[name] = tftypes.NewValue(tftypes.Map{ElementType: tftypes.String}, values)
}

func (a attributes) setUnknown(names ...string) {
	for _, name := range names {
		a[name] = tftypes.NewValue(a[name].Type(), tftypes.UnknownValue)
	}
}

// unknownAttributes names the attributes of an object that are not wholly known.
func unknownAttributes(object tftypes.Value) []string {
	var names []string
	for name, value := range attributesOf(object) {
		if !value.IsFullyKnown() {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// convert maps a list. An empty one becomes nil.
func convert[From, To any](items []From, each func(From) To) []To {
	var converted []To
	for _, item := range items {
		converted = append(converted, each(item))
	}
	return converted
}

// plain converts a dynamic value to what JSON would decode to. What is null or unknown is nil.
func plain(value tftypes.Value) any {
	kind := value.Type()
	switch {
	case value.IsNull() || !value.IsKnown():
		return nil
	case kind.Is(tftypes.String):
		return as[string](value)
	case kind.Is(tftypes.Bool):
		return as[bool](value)
	case kind.Is(tftypes.Number):
		number := as[big.Float](value)
		if whole, accuracy := number.Int64(); accuracy == big.Exact {
			return whole
		}
		fraction, _ := number.Float64()
		return fraction
	case kind.Is(tftypes.Object{}), kind.Is(tftypes.Map{}):
		fields := map[string]any{}
		for name, item := range attributesOf(value) {
			fields[name] = plain(item)
		}
		return fields
	}
	return append([]any{}, convert(as[[]tftypes.Value](value), plain)...)
}

// dynamic converts what JSON decodes to into a value that carries its own type, as Terraform's jsondecode does.
func dynamic(value any) tftypes.Value {
	switch value := value.(type) {
	case map[string]any:
		fields, types := map[string]tftypes.Value{}, map[string]tftypes.Type{}
		for name, field := range value {
			fields[name] = dynamic(field)
			types[name] = fields[name].Type()
		}
		return tftypes.NewValue(tftypes.Object{AttributeTypes: types}, fields)
	case []any:
		items := append([]tftypes.Value{}, convert(value, dynamic)...)
		types := append([]tftypes.Type{}, convert(items, tftypes.Value.Type)...)
		return tftypes.NewValue(tftypes.Tuple{ElementTypes: types}, items)
	case bool:
		return tftypes.NewValue(tftypes.Bool, value)
	case int64, float64:
		return tftypes.NewValue(tftypes.Number, value)
	}
	// What remains is a string, or null.
	return tftypes.NewValue(tftypes.String, value)
}
