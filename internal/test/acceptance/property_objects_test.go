package acceptance

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"pgregory.net/rapid"
)

var (
	words      = rapid.StringMatching(`[a-z][a-z0-9]{0,5}`)
	texts      = rapid.OneOf(rapid.StringN(0, 12, -1), rapid.SampledFrom([]string{"", "on", "010", "1e3", "null", "a\nb\n", "<&>"}))
	quantities = rapid.SampledFrom([]any{"1000m", "0.5Gi", "1e3", "250m", int64(2), 0.5})
)

// drawObjects gives three objects of each kind. The Widget's CRD is in group.
func drawObjects(t *rapid.T, group string) []generated {
	var objects []generated
	for _, kind := range []struct {
		apiVersion, name, plural string
		body                     func(*rapid.T) fields
	}{
		{"v1", "ConfigMap", "configmaps", func(t *rapid.T) fields { return fields{"data": mapOf(t, texts)} }},
		{"v1", "Secret", "secrets", func(t *rapid.T) fields { return fields{"data": mapOf(t, rapid.Map(texts, encode))} }},
		{"v1", "Service", "services", drawService},
		{"apps/v1", "Deployment", "deployments", drawDeployment},
		{"rbac.authorization.k8s.io/v1", "Role", "roles", func(t *rapid.T) fields {
			return fields{"rules": []any{fields{"apiGroups": []any{""}, "resources": listOf(t, words, 1), "verbs": listOf(t, words, 1)}}}
		}},
		{group + "/v1", "Widget", "widgets", func(t *rapid.T) fields { return fields{"spec": mapOf(t, anyJSON(2))} }},
	} {
		for i := range 3 {
			obj := fields{"apiVersion": kind.apiVersion, "kind": kind.name, "metadata": some(t,
				fields{"name": fmt.Sprint(strings.ToLower(kind.name), i)}, fields{"labels": mapOf(t, words), "annotations": mapOf(t, texts)})}
			maps.Copy(obj, kind.body(t))
			resource := schema.FromAPIVersionAndKind(kind.apiVersion, kind.name).GroupVersion().WithResource(kind.plural)
			objects = append(objects, generated{unstructured.Unstructured{Object: obj}, resource})
		}
	}
	return objects
}

func drawService(t *rapid.T) fields {
	var ports []any
	for i := range rapid.Int64Range(1, 3).Draw(t, "ports") {
		ports = append(ports, some(t, fields{"name": fmt.Sprint("port", i), "port": 80 + 10*i}, fields{"protocol": "UDP", "targetPort": "http"}))
	}
	return fields{"spec": some(t, fields{"ports": ports}, fields{"selector": mapOf(t, words), "publishNotReadyAddresses": rapid.Bool().Draw(t, "publish")})}
}

func drawDeployment(t *rapid.T) fields {
	var containers []any
	for i := range rapid.Int64Range(1, 2).Draw(t, "containers") {
		env := []any{}
		for j, value := range listOf(t, texts, 0) {
			env = append(env, fields{"name": fmt.Sprint("V", j), "value": value})
		}
		containers = append(containers, some(t, fields{"name": fmt.Sprint("c", i), "image": words.Draw(t, "image")}, fields{
			"env": env, "args": listOf(t, texts, 0), "command": nil, "tty": rapid.Bool().Draw(t, "tty"),
			"ports":           []any{some(t, fields{"containerPort": 8000 + 10*i}, fields{"protocol": "UDP"})},
			"resources":       some(t, fields{}, fields{"requests": fields{"memory": quantities.Draw(t, "memory")}}),
			"securityContext": some(t, fields{}, fields{"runAsUser": rapid.Int64Range(0, 2).Draw(t, "user")}),
			"livenessProbe":   some(t, fields{"httpGet": fields{"port": int64(80)}}, fields{"periodSeconds": int64(5)}),
		}))
	}
	labels := func() fields { return fields{"app": "generated"} }
	return fields{"spec": some(t, fields{
		"replicas": int64(0), "selector": fields{"matchLabels": labels()},
		"template": fields{"metadata": fields{"labels": labels()}, "spec": some(t, fields{"containers": containers}, fields{
			"nodeSelector": mapOf(t, words), "tolerations": []any{fields{"key": words.Draw(t, "key"), "operator": "Exists"}},
			"volumes": []any{fields{"name": "scratch", "emptyDir": fields{}}},
		})},
	}, fields{"strategy": fields{}, "minReadySeconds": rapid.Int64Range(0, 1).Draw(t, "seconds")})}
}

func anyJSON(depth int) *rapid.Generator[any] {
	scalars := rapid.OneOf(texts.AsAny(), rapid.Bool().AsAny(), rapid.Int64Range(-1<<62, 1<<62).AsAny(), rapid.Just[any](1.5))
	if depth == 0 {
		return scalars
	}
	return rapid.OneOf(scalars,
		rapid.Custom(func(t *rapid.T) any { return mapOf(t, anyJSON(depth-1)) }),
		rapid.Custom(func(t *rapid.T) any { return listOf(t, anyJSON(depth-1), 0) }))
}

func mapOf[V any](t *rapid.T, values *rapid.Generator[V]) fields {
	return rapid.MapOfN(words, values.AsAny(), 0, 3).Draw(t, "map")
}

func listOf[V any](t *rapid.T, items *rapid.Generator[V], least int) []any {
	return append([]any{}, rapid.SliceOfN(items.AsAny(), least, 3).Draw(t, "list")...)
}

// some adds any of the optional fields to the required ones.
func some(t *rapid.T, required, optional fields) fields {
	for _, name := range slices.Sorted(maps.Keys(optional)) {
		if rapid.Bool().Draw(t, name) {
			required[name] = optional[name]
		}
	}
	return required
}
