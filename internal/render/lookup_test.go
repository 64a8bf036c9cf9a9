package render_test

import (
	"context"
	"errors"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render"
)

func TestLookup(t *testing.T) {
	const get = `(lookup "v1" "Secret" "store" "db")`
	live := map[string]any{"data": map[string]any{"a": "live"}}
	env := render.Environment{Lookup: func(_ context.Context, query render.LookupQuery) (map[string]any, error) {
		switch query {
		case render.LookupQuery{APIVersion: "v1", Kind: "Secret", Namespace: "store", Name: "db"}:
			return live, nil
		case render.LookupQuery{APIVersion: "v1", Kind: "Node"}:
			return map[string]any{"items": []any{live, live}}, nil
		case render.LookupQuery{APIVersion: "v1", Kind: "Pod"}:
			return nil, errors.New("forbidden")
		}
		return nil, nil
	}}
	for name, e := range map[string]example{
		"an object":          {files: chart(`{{ ` + get + `.data.a }}`), fields: data(`"live"`)},
		"a list":             {files: chart(`{{ len (lookup "v1" "Node" "" "").items }}`), fields: data("2")},
		"nothing":            {files: chart(`{{ set (lookup "v1" "Secret" "store" "none") "a" 1 | toJson }}`), fields: data(`{"a":1}`)},
		"through tpl":        {files: chart("{{ tpl `{{ " + get + ".data.a }}` . }}"), fields: data(`"live"`)},
		"below Kustomize":    {files: chart(`{{ ` + get + `.data.a }}`).with(kustomizedChart), fields: data(`"live"`)},
		"a copy":             {files: chart(`{{ $_ := set ` + get + `.data "a" "changed" }}{{ ` + get + `.data.a }}`), fields: data(`"live"`)},
		"a masked CA":        {files: chart(`{{ $s := ` + get + `.data.a | b64enc }}{{ (buildCustomCert $s $s).Cert }}`), fields: data(`"live"`)},
		"not our own lookup": {files: chart(`{{ lookup "" "" "" "0" | toJson }}`), fields: data("{}")},
		"an error":           {files: chart(`{{ lookup "v1" "Pod" "" "" }}`), err: "app/templates/out.yaml:5: lookup: forbidden"},
	} {
		e.env = env
		t.Run(name, e.check)
	}
	same(t, "the caller's object", object.Canonical(live), `{"data":{"a":"live"}}`)
}

func TestCancellationStopsATemplate(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	calls := 0
	app, env := example{files: chart(`{{ range until 5 }}{{ lookup "v1" "Pod" "" "" }}{{ end }}`)}.application()
	env.Lookup = func(context.Context, render.LookupQuery) (map[string]any, error) {
		calls++
		cancel()
		return nil, nil
	}
	if _, err := render.Application(ctx, app, env); !errors.Is(err, context.Canceled) || calls != 1 {
		t.Errorf("got %v after %d calls", err, calls)
	}
}
