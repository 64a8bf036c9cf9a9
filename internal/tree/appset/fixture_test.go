package appset

import (
	"cmp"
	"context"
	"encoding/json"
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"sigs.k8s.io/yaml"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/limit"
)

// world is an Environment in memory. It keeps pins only if it is given a map for them.
type world struct {
	files    fs.FS
	clusters []Cluster
	access   Access
	failure  error
	pins     map[string]json.RawMessage
	// accessed gets the arguments of each call of Access.
	accessed *[]string
}

func (w world) Files(context.Context, string, string) (fs.FS, error) { return w.files, w.failure }

func (w world) Clusters(context.Context) ([]Cluster, error) { return w.clusters, w.failure }

func (world) KnowsAllClusters() bool { return true }

func (w world) Access(_ context.Context, apiURL, webURL string, ref *SecretRef) (Access, error) {
	if w.accessed != nil {
		*w.accessed = append(*w.accessed, apiURL+" "+webURL+" "+object.Canonical(ref))
	}
	return w.access, w.failure
}

// PluginRows has a row with a number, and one that repeats the query.
func (w world) PluginRows(_ context.Context, query PluginQuery) (json.RawMessage, error) {
	asked := map[string]any{"asked": query.ConfigMap + " " + query.Set + " " + object.Canonical(query.Parameters)}
	return json.RawMessage(`[{"a": {"b": [1]}}, ` + object.Canonical(asked) + "]"), w.failure
}

func (w world) Pinned(ctx context.Context, key string, ask func(context.Context) (json.RawMessage, error)) (json.RawMessage, error) {
	if answer, pinned := w.pins[key]; pinned {
		return answer, nil
	}
	answer, err := ask(ctx)
	if err == nil && w.pins != nil {
		w.pins[key] = answer
	}
	return answer, err
}

func repository(files map[string]string) fstest.MapFS {
	tree := fstest.MapFS{}
	for name, content := range files {
		tree[name] = &fstest.MapFile{Data: []byte(content)}
	}
	return tree
}

func parseSet(t *testing.T, setSpec string) spec.Set {
	t.Helper()
	var fields map[string]any
	if err := yaml.Unmarshal([]byte(strings.ReplaceAll(setSpec, "\t", "")), &fields); err != nil {
		t.Fatal(err)
	}
	set, err := spec.SetFromManifest(map[string]any{"metadata": map[string]any{"name": "set", "namespace": "argocd"}, "spec": fields})
	if err != nil {
		t.Fatal(err)
	}
	return set
}

// rowsCase runs one generator, and prints a line for each of its rows.
type rowsCase struct {
	name      string
	generator string
	legacy    bool
	// lenient leaves out missingkey=error.
	lenient bool
	// print is a template; by default, the whole row as JSON.
	print  string
	want   []string
	budget limit.Budget
	// wantError holds parts of the message and its next step.
	wantError []string
}

func (c rowsCase) set(t *testing.T) spec.Set {
	t.Helper()
	set := parseSet(t, "template: {}\ngenerators: ["+c.generator+"]")
	set.Template = spec.SetTemplate{"metadata": map[string]any{"name": "app"}, "spec": map[string]any{"row": cmp.Or(c.print, "{{ toJson . }}")}}
	set.GoTemplate = !c.legacy
	if !c.lenient {
		set.GoTemplateOptions = []string{"missingkey=error"}
	}
	return set
}

func (c rowsCase) check(t *testing.T, env Environment) Result {
	t.Helper()
	result, err := Generate(limit.WithBudget(t.Context(), c.budget), c.set(t), env)
	if c.wantError != nil {
		checkFailure(t, result, err, c.wantError...)
		return result
	}
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, application := range result.Applications {
		got = append(got, object.Map(application.Object, "spec")["row"].(string))
	}
	if !slices.Equal(got, c.want) {
		t.Errorf("rows are\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(c.want, "\n"))
	}
	return result
}

func checkRows(t *testing.T, env Environment, cases []rowsCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) { c.check(t, env) })
	}
}

func checkFailure(t *testing.T, result Result, err error, parts ...string) {
	t.Helper()
	if err == nil || len(result.Applications) > 0 {
		t.Fatalf("got %d applications and the error %v, want only an error", len(result.Applications), err)
	}
	if hint.Of(err) == "" {
		t.Errorf("%q has no next step", err)
	}
	for _, part := range parts {
		if text := err.Error() + "\n" + hint.Of(err); !strings.Contains(text, part) {
			t.Errorf("%q lacks %q", text, part)
		}
	}
}
