package render_test

import (
	"crypto/sha256"
	"fmt"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render"
)

func TestPulledDependencies(t *testing.T) {
	old, latest := published(t, "db", "1.0.0", nil), published(t, "db", "1.9.0", nil)
	env := render.Environment{Charts: registry{charts: map[string]render.Chart{
		chartsURL + " db 1.0.0": old, chartsURL + " db 1.x": latest, registryURL + " db 1.x": latest, chartsURL + " db 2.x": latest,
		chartsURL + " cache 1.x": published(t, "cache", "1.0.0", nil),
	}}}
	entry := func(name, version, url string) string {
		return fmt.Sprintf(`{"name":%q,"version":%q,"repository":%q}`, name, version, url)
	}
	with := func(entry, field string) string { return entry[:len(entry)-1] + "," + field + "}" }
	parent := func(dependencies string) files {
		return chart("{}").with(files{"app/Chart.yaml": chartYAML("web") + "dependencies: [" + dependencies + "]"})
	}
	db, pinned := entry("db", "1.x", chartsURL), entry("db", "1.0.0", chartsURL)
	lock := func(digested string) string {
		return fmt.Sprintf("dependencies: [%s]\ndigest: sha256:%x", pinned, sha256.Sum256([]byte(digested)))
	}
	locked, stale := files{"app/Chart.lock": lock("[[" + db + "],[" + pinned + "]]")}, files{"app/Chart.lock": lock("other")}
	helm2 := chart("{}").with(files{"app/Chart.yaml": "name: web\nversion: 1.0.0", "app/requirements.yaml": "dependencies: [" + db + "]"})
	version := func(want string) map[string]string { return map[string]string{"db version": `"` + want + `"`} }
	for name, e := range map[string]example{
		"a range":               {files: parent(db), fields: version("1.9.0"), origins: "db-1.9.0/templates/out.yaml app/templates/out.yaml"},
		"a registry":            {files: parent(entry("db", "1.x", registryURL)), fields: version("1.9.0")},
		"two of one repository": {files: parent(db + "," + entry("cache", "1.x", chartsURL)), names: "cache db out"},
		"a lock":                {files: parent(db).with(locked), fields: version("1.0.0")},
		"a stale lock":          {files: parent(db).with(stale), err: "app/Chart.yaml: the lock file (Chart.lock) is out of sync"},
		"a lock of Helm 2":      {files: helm2.with(files{"app/requirements.lock": lock(`{"dependencies":[` + db + "]}")}), fields: version("1.0.0")},
		"a stale one of Helm 2": {files: helm2.with(files{"app/requirements.lock": lock("other")}), err: "(requirements.lock) is out of sync"},
		"vendored":              {files: parent(db).with(stale).with(files{"app/charts/db.tgz": string(old.Archive)}), fields: version("1.0.0")},
		"aliases":               {files: parent(with(db, `"alias":"a"`) + "," + with(db, `"alias":"b"`)), names: "a b out"},
		"aliases of two versions": {
			files:  parent(with(pinned, `"alias":"a"`) + "," + with(entry("db", ">1.0.0", registryURL), `"alias":"b"`)),
			env:    render.Environment{Charts: registry{charts: map[string]render.Chart{chartsURL + " db 1.0.0": old, registryURL + " db >1.0.0": latest}}},
			fields: map[string]string{"a version": `"1.0.0"`, "b version": `"1.9.0"`},
		},
		"a condition":     {files: parent(with(db, `"condition":"db.up"`)), source: helm(spec.Helm{Values: "db: {up: false}"}), names: "out"},
		"an absent one":   {files: parent(entry("db", "3.x", chartsURL)), err: `app/Chart.yaml: dependency db: no chart db at "3.x"`},
		"another version": {files: parent(entry("db", "2.x", chartsURL)), err: "db-1.9.0 holds db 1.9.0, not db 2.x"},
		"@name":           {files: parent(entry("db", "1.x", "@stable")), err: "dependency db: @stable is a name from"},
		"alias:name":      {files: parent(entry("db", "1.x", "alias:stable")), err: "dependency db: alias:stable is a name from"},
		"a plugin's URL":  {files: parent(entry("db", "1.x", "s3://u:"+marker+"@bucket")), err: "s3://bucket is not an http, https, oci or file URL"},
	} {
		if e.env.Charts == nil {
			e.env = env
		}
		t.Run(name, e.check)
	}
}

func TestNullRemovesDefaults(t *testing.T) {
	const nulls = `{"a": null, "m": {"a": null}, "db": {"a": null, "m": {"a": null}, "fromParent": null}}`
	const defaults = "a: 1\nb: 1\nm: {a: 1, b: 1}\n"
	const printed = `{{ omit .Values "db" "global" | toJson }}`
	repo := chart(printed).with(files{
		"app/Chart.yaml":  chartYAML("web") + "dependencies: [{name: db, version: 1.x}]",
		"app/values.yaml": defaults + "db: {a: 2, fromParent: 2}", "app/v.yaml": nulls,

		"app/charts/db/Chart.yaml": chartYAML("db"), "app/charts/db/values.yaml": defaults,
		"app/charts/db/templates/db.yaml": configMap("db") + "data: " + printed,
	})
	var parameters []spec.HelmParameter
	for _, name := range []string{"a", "m.a", "db.a", "db.m.a", "db.fromParent"} {
		parameters = append(parameters, spec.HelmParameter{Name: name, Value: "null"})
	}
	sensitive := map[string]any{"a": nil, "m": map[string]any{"a": nil}, "db": map[string]any{"a": nil, "m": map[string]any{"a": nil}, "fromParent": nil}}
	for name, e := range map[string]example{
		"a value file":     {source: helm(spec.Helm{ValueFiles: []string{"v.yaml"}})},
		"values":           {source: helm(spec.Helm{Values: nulls})},
		"valuesObject":     {source: helm(spec.Helm{ValuesObject: []byte(nulls)})},
		"an override file": {source: helm(spec.Helm{ValuesObject: []byte(nulls)}), files: files{"app/.argocd-source.yaml": "helm: {valuesObject: {b: 1}}"}},
		"a layer":          {source: helm(spec.Helm{ValueLayers: []string{"{a: 5, db: {m: {a: 5}}}", nulls}})},
		"parameters":       {source: helm(spec.Helm{Parameters: parameters})},
		"sensitive values": {source: helm(spec.Helm{Values: "a: 5"}), env: render.Environment{SensitiveValues: sensitive}},
	} {
		// As in Helm, a default that only the parent gives to a subchart turns to null.
		e.files, e.fields = repo.with(e.files), map[string]string{"out data": `{"b":1,"m":{"b":1}}`, "db data": `{"b":1,"fromParent":null,"m":{"b":1}}`}
		t.Run(name, e.check)
	}
}
