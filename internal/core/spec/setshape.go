package spec

import (
	"encoding/json"
	"reflect"
	"strings"

	"k8s.io/apimachinery/pkg/util/intstr"
)

// shape is the schema of a value. It tells Argo CD's keys, which are checked
// and respelt, from the user's, which are left alone.
type shape struct {
	// kind is Struct for Argo CD's keys, Map for the user's, and Interface for any value.
	kind   reflect.Kind
	fields map[string]*shape
	item   *shape
	// inSnakeCase replaces the shape where keys have to be respelt.
	inSnakeCase *shape
}

var (
	anyShape    = &shape{kind: reflect.Interface}
	stringShape = &shape{kind: reflect.String}
	boolShape   = &shape{kind: reflect.Bool}
	numberShape = &shape{kind: reflect.Int64}
)

func structShape(fields map[string]*shape) *shape {
	return &shape{kind: reflect.Struct, fields: fields}
}

func listShape(item *shape) *shape { return &shape{kind: reflect.Slice, item: item} }

func mapShape(item *shape) *shape { return &shape{kind: reflect.Map, item: item} }

// shapeOf derives a shape from a type's JSON names. The caller owns the result's fields.
func shapeOf(t reflect.Type) *shape {
	return structShapes{}.of(t)
}

// structShapes holds the structs met so far, since generators contain generators.
type structShapes map[reflect.Type]*shape

func (known structShapes) of(t reflect.Type) *shape {
	switch t {
	case reflect.TypeFor[json.RawMessage](), reflect.TypeFor[json.Number](), reflect.TypeFor[intstr.IntOrString]():
		return anyShape
	case reflect.TypeFor[SetTemplate]():
		return &shape{kind: reflect.Map, item: anyShape, inSnakeCase: templateShape()}
	}
	switch t.Kind() {
	case reflect.Pointer:
		return known.of(t.Elem())
	case reflect.Slice, reflect.Map:
		return &shape{kind: t.Kind(), item: known.of(t.Elem())}
	case reflect.Struct:
		if known[t] == nil {
			known[t] = structShape(map[string]*shape{})
			for field := range t.Fields() {
				if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
					known[t].fields[name] = known.of(field.Type)
				}
			}
		}
		return known[t]
	default:
		return &shape{kind: t.Kind()}
	}
}

// templateShape is the template of Argo CD's CRD, with the fields that Application has no use for.
func templateShape() *shape {
	type fields = map[string]*shape
	texts, textMap := listShape(stringShape), mapShape(stringShape)
	pairs := listShape(structShape(fields{"name": stringShape, "value": stringShape}))

	source := shapeOf(reflect.TypeFor[Source]())
	source.fields["name"] = stringShape
	source.fields["helm"].fields["passCredentials"] = boolShape
	source.fields["helm"].fields["version"] = stringShape
	syncPolicy := structShape(fields{
		"automated": structShape(fields{
			"enabled": boolShape, "prune": boolShape, "selfHeal": boolShape, "allowEmpty": boolShape,
		}),
		"syncOptions":              texts,
		"managedNamespaceMetadata": structShape(fields{"labels": textMap, "annotations": textMap}),
		"retry": structShape(fields{
			"limit": numberShape, "refresh": boolShape,
			"backoff": structShape(fields{"duration": stringShape, "factor": numberShape, "maxDuration": stringShape}),
		}),
	})
	return structShape(fields{
		"metadata": structShape(fields{
			"name": stringShape, "namespace": stringShape,
			"labels": textMap, "annotations": textMap, "finalizers": texts,
		}),
		"spec": structShape(fields{
			"project":              stringShape,
			"destination":          shapeOf(reflect.TypeFor[Destination]()),
			"source":               source,
			"sources":              listShape(source),
			"ignoreDifferences":    shapeOf(reflect.TypeFor[[]IgnoreDifference]()),
			"syncPolicy":           syncPolicy,
			"info":                 pairs,
			"revisionHistoryLimit": numberShape,
			"sourceHydrator": structShape(fields{
				"drySource":  source,
				"syncSource": structShape(fields{"repoURL": stringShape, "path": stringShape, "targetBranch": stringShape}),
				"hydrateTo":  structShape(fields{"targetBranch": stringShape}),
			}),
		}),
	})
}
