package acceptance

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"pgregory.net/rapid"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/seed"
)

// After an apply the plan is empty; an edit of any field that was sent is reported;
// and the next apply undoes it. For a longer run: -rapid.checks=100 -rapid.seed=0.
func TestPropertyEditsAreReportedAndUndone(t *testing.T) {
	definitions := parallel(t)
	seed.Rapid(t)
	definitions.deploy(crd("Widget", "Namespaced", anySpec))
	config := rest.CopyConfig(home.Config)
	config.WarningHandler = rest.NoWarnings{}
	client := dynamic.NewForConfigOrDie(config)
	edits := 0
	rapid.Check(t, func(rt *rapid.T) {
		dir, err := os.MkdirTemp(definitions.dir, "case")
		definitions.must(err)
		w := newWorkspace(rt, dir)
		objects := drawObjects(rt, definitions.name+".example.com")
		var documents []string
		for _, obj := range objects {
			text, err := json.Marshal(obj.Object)
			w.must(err)
			documents = append(documents, string(text))
		}
		w.deploy(stream(documents...), "wait = false")
		w.planIsEmpty()

		var made []edit
		for _, obj := range objects {
			if e, changed := drawEdit(rt, client.Resource(obj.resource).Namespace(w.name), obj); changed {
				made = append(made, e)
			}
		}
		edits += len(made)
		plan := w.plan()
		for _, e := range made {
			if !strings.Contains(plan.drift(), w.name+"/"+e.name+":") {
				rt.Fatalf("%s of %s is not in the drift: %s", e.patch, e.name, plan.drift())
			}
		}
		w.applyPlan()
		for _, e := range made {
			live, err := e.client.Get(context.Background(), e.name, metav1.GetOptions{})
			w.must(err)
			if got := valueAt(live.Object, e.path); !reflect.DeepEqual(got, e.original) {
				rt.Fatalf("%s of %s was not undone: got %v, want %v", e.patch, e.name, got, e.original)
			}
		}
		w.planIsEmpty()
	})
	if !t.Failed() && edits == 0 {
		t.Error("no edit took effect")
	}
}

type edit struct {
	client      dynamic.ResourceInterface
	name, patch string
	path        []string
	original    any
}

// drawEdit changes or removes one value that was sent. It tries others while the
// server refuses the edit, or gives back the same value.
func drawEdit(t *rapid.T, client dynamic.ResourceInterface, obj generated) (edit, bool) {
	paths := slices.DeleteFunc(scalarPaths(obj.Object, nil), func(path []string) bool {
		return len(path) == 1 || path[0] == "metadata" && path[1] == "name"
	})
	ctx := context.Background()
	for _, path := range rapid.Permutation(paths).Draw(t, "paths") {
		before, err := client.Get(ctx, obj.GetName(), metav1.GetOptions{})
		if err != nil {
			t.Fatal(err)
		}
		e := edit{client: client, name: obj.GetName(), path: path, original: valueAt(before.Object, path)}
		operation := fields{"op": "remove", "path": "/" + strings.Join(path, "/")}
		if e.original == nil || rapid.IntRange(0, 3).Draw(t, "change") > 0 {
			operation["op"], operation["value"] = "replace", another(valueAt(obj.Object, path))
		}
		if e.original == nil {
			operation["op"] = "add"
		}
		patch, _ := json.Marshal([]fields{operation})
		e.patch = string(patch)
		manager := "kubectl-edit"
		// A renamed list item is a new one, which only a person's is drift.
		if last := path[len(path)-1]; !slices.Contains([]string{"name", "port", "containerPort", "protocol"}, last) {
			manager = rapid.SampledFrom([]string{manager, "some-controller"}).Draw(t, "manager")
		}
		after, err := client.Patch(ctx, e.name, types.JSONPatchType, patch, metav1.PatchOptions{FieldManager: manager})
		if apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) {
			continue
		} else if err != nil {
			t.Fatalf("%s: %v", patch, err)
		}
		if !reflect.DeepEqual(valueAt(after.Object, path), e.original) {
			return e, true
		}
	}
	return edit{}, false
}

func another(value any) any {
	switch value := value.(type) {
	case bool:
		return !value
	case int64:
		return value + 1
	case float64:
		return value + 1
	}
	return "1234"
}

func scalarPaths(value any, path []string) [][]string {
	var paths [][]string
	switch value := value.(type) {
	case fields:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			paths = append(paths, scalarPaths(value[key], append(slices.Clip(path), key))...)
		}
	case []any:
		for i, item := range value {
			paths = append(paths, scalarPaths(item, append(slices.Clip(path), fmt.Sprint(i)))...)
		}
	case nil:
	default:
		paths = append(paths, path)
	}
	return paths
}

func valueAt(value any, path []string) any {
	for _, step := range path {
		parent := value
		value = nil
		switch parent := parent.(type) {
		case fields:
			value = parent[step]
		case []any:
			for i, item := range parent {
				if fmt.Sprint(i) == step {
					value = item
				}
			}
		}
	}
	return value
}

type fields = map[string]any

type generated struct {
	unstructured.Unstructured
	resource schema.GroupVersionResource
}
