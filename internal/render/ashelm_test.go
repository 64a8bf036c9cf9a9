package render_test

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/types"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render"
	helmchart "github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/helm"
)

func asHelm(stage helmchart.Stage) render.Environment {
	return render.Environment{AsHelm: &render.AsHelm{HasAllAPIs: true, Stage: func(render.Release) helmchart.Stage { return stage }}}
}

func TestCapabilitiesAsUnderHelm(t *testing.T) {
	seen := chart(`{{ with .Capabilities }}{{ .KubeVersion.GitVersion }} {{ .KubeVersion.Minor }} {{ .APIVersions.Has "policy/v1beta1" }} {{ .APIVersions.Has "a/v1" }}{{ end }}`)
	eks := render.Capabilities{KubeVersion: "v1.34.3-eks-1", Minor: "34+", APIVersions: []string{"a/v1"}}
	install, offline := asHelm(helmchart.Install), asHelm(helmchart.Install)
	offline.AsHelm.HasAllAPIs = false
	run(t, map[string]example{
		"the cluster's own":    {files: seen, capabilities: eks, env: install, fields: data(`"v1.34.3-eks-1 34+ false true"`)},
		"Argo CD's":            {files: seen, capabilities: eks, fields: data(`"v1.34.3 34 true true"`)},
		"without a cluster":    {files: seen, capabilities: render.Capabilities{KubeVersion: "v1.30.1"}, env: offline, fields: data(`"v1.30.1 30 true false"`)},
		"the source's version": {files: seen, capabilities: eks, env: install, source: helm(spec.Helm{KubeVersion: "1.30.0-gke.1"}), fields: data(`"v1.30.0-gke.1 30 false true"`)},
		"the source's APIs":    {files: seen, capabilities: eks, env: install, source: helm(spec.Helm{APIVersions: []string{"b/v1"}}), fields: data(`"v1.34.3-eks-1 34+ true false"`)},
		"a suffix is no prerelease to Chart.yaml": {
			files: seen.with(files{"app/Chart.yaml": chartYAML("web") + "kubeVersion: '>=1.30'"}), capabilities: eks, env: install, names: "out",
		},
	})
}

func TestReleaseStage(t *testing.T) {
	flags := chart(`{{ .Release.IsInstall }} {{ .Release.IsUpgrade }} {{ .Release.Revision }}`)
	installFails := chart(`{{ if .Release.IsInstall }}{{ fail "needs a token" }}{{ end }}upgraded`)
	onlyIf := func(condition string) files {
		return flags.with(files{"app/templates/secret.yaml": "{{ if " + condition + " }}\n{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {a: b}}\n{{ end }}"})
	}
	stopsIn := func(file, message string) files {
		return flags.with(files{"app/templates/" + file: `{{ $_ := randAlpha 8 }}{{ if .Release.IsUpgrade }}{{ fail "` + message + `" }}{{ end }}`})
	}
	run(t, map[string]example{
		"notes that demand the password":   {files: stopsIn("NOTES.txt", "PASSWORDS ERROR"), env: asHelm(helmchart.Upgrade), fields: data(`"false true 1"`)},
		"notes that demand something else": {files: stopsIn("NOTES.txt", "migrate first"), env: asHelm(helmchart.Upgrade), err: "migrate first"},
		"a template that demands it": {
			files: stopsIn("check.yaml", "give the password"), env: asHelm(helmchart.Upgrade), fields: data(`"true false 1"`), warning: "rendered as an install",
		},
		"a password that it never had":      {files: chart(`{{ if .Release.IsUpgrade }}{{ fail "give the password" }}{{ end }}`), env: asHelm(helmchart.Upgrade), err: "give the password"},
		"an install":                        {files: flags, env: asHelm(helmchart.Install), fields: data(`"true false 1"`)},
		"installed":                         {files: flags, env: asHelm(helmchart.Installed), fields: data(`"true false 1"`)},
		"an upgrade":                        {files: flags, env: asHelm(helmchart.Upgrade), fields: data(`"false true 1"`)},
		"the whole release":                 {files: chart(`{{ toJson .Release | contains "Upgrade\":true" }}`), env: asHelm(helmchart.Upgrade), fields: data(`true`)},
		"an install that fails":             {files: installFails, env: asHelm(helmchart.Install), err: "needs a token"},
		"installed, and no longer possible": {files: installFails, env: asHelm(helmchart.Installed), fields: data(`"upgraded"`)},
		"a chart that refuses an upgrade":   {files: chart(`{{ if .Release.IsUpgrade }}{{ fail "migrate first" }}{{ end }}`), env: asHelm(helmchart.Upgrade), err: "migrate first"},
		"a Secret for installs":             {files: onlyIf(".Release.IsInstall"), env: asHelm(helmchart.Upgrade), names: "out"},
		"a Secret while it is absent": {
			files: onlyIf(`not (lookup "v1" "Secret" "store" "login")`), env: asHelm(helmchart.Upgrade), names: "out login", warning: "calls lookup",
		},
	})
}

func TestUpgradeThatMissesASecret(t *testing.T) {
	login := func(ifMissing string) files {
		return files{"app/Chart.yaml": chartYAML("web"), "app/templates/login.yaml": `
{{- if and .Release.IsUpgrade (not (lookup "v1" "Secret" "store" "login")) }}` + ifMissing + `{{ end }}
{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {a: "{{ randAlpha 9 }}"}}`}
	}
	guarded := login(`{{ fail "give the password" }}`)
	at := func(stage helmchart.Stage, recorded string, live map[string]any) render.Environment {
		env := asHelm(stage)
		env.AsHelm.RecordedSecrets = func() (names []types.NamespacedName) {
			for name := range strings.FieldsSeq(recorded) {
				names = append(names, types.NamespacedName{Namespace: "store", Name: name})
			}
			return names
		}
		env.Lookup = func(context.Context, render.LookupQuery) (map[string]any, error) { return live, nil }
		return env
	}
	run(t, map[string]example{
		"it is new":           {files: guarded, env: at(helmchart.Upgrade, "", nil), names: "login", warning: "give the password"},
		"it is renamed":       {files: guarded, env: at(helmchart.Upgrade, "old", nil), err: "replaces the Secret store/old by store/login"},
		"any other demand":    {files: login(`{{ required "give the id" "" }}`), env: at(helmchart.Upgrade, "", nil), names: "login", warning: "give the id"},
		"it is recorded":      {files: guarded, env: at(helmchart.Upgrade, "login old", nil), names: "login"},
		"an unguarded rename": {files: login(""), env: at(helmchart.Upgrade, "old", nil), names: "login"},
		"it is only live":     {files: guarded, env: at(helmchart.Upgrade, "", map[string]any{"kind": "Secret"}), names: "login"},
		"the chart is fine":   {files: login(""), env: at(helmchart.Upgrade, "", nil), names: "login"},
		"this is an install":  {files: guarded, env: at(helmchart.Install, "", nil), names: "login"},
	})
}

func TestUpgradeKeepsGeneratedValues(t *testing.T) {
	const old = `(lookup "v1" "Secret" .Release.Namespace "login")`
	for name, fields := range map[string]string{
		"refused in an upgrade":   `data: {a: {{ if ` + old + ` }}{{ ` + old + `.data.a }}{{ else if .Release.IsUpgrade }}{{ fail "no password" }}{{ else }}{{ randAlpha 9 | b64enc }}{{ end }} }`,
		"looked up in an upgrade": `stringData: {a: {{ if .Release.IsUpgrade }}{{ dig "data" "a" "" ` + old + ` | b64dec }}{{ else }}{{ randAlpha 9 }}{{ end }} }`,
		"never looked up":         `stringData: {a: {{ randAlpha 9 }} } # {{ .Release.IsUpgrade }}`,
	} {
		t.Run(name, func(t *testing.T) {
			generator := &vault{kept: map[string]json.RawMessage{}}
			at := func(stage helmchart.Stage) string {
				e := example{env: asHelm(stage), more: []spec.Source{{RepoURL: repoURL, Path: "app"}}, files: files{
					"app/Chart.yaml":            chartYAML("web"),
					"app/templates/secret.yaml": "apiVersion: v1\nkind: Secret\nmetadata: {name: login}\n" + fields,
				}}
				e.env.Generator, e.env.Real = generator, true
				var all []any
				for _, manifest := range e.mustRender(t).Manifests {
					all = append(all, cmp.Or(object.String(manifest.Object, "data", "a"), object.String(manifest.Object, "stringData", "a")))
				}
				return fmt.Sprint(all)
			}
			if installed, upgraded := at(helmchart.Install), at(helmchart.Upgrade); installed != upgraded || len(generator.kept) != 2 {
				t.Errorf("the values of two charts went from %s to %s, and %d were generated", installed, upgraded, len(generator.kept))
			}
		})
	}
}

func TestEscapedDollarsStay(t *testing.T) {
	for text, want := range map[string]string{
		"$2a$10$abc": "", "pa$$word": "", "${HOME} $ ${ ${} $": "", "^a$|b$": "", "$ARGOCD_APP_NAMES ${ARGOCD_APP_NAME": "",
		"$ARGOCD_APP_NAME-${ARGOCD_APP_NAMESPACE}$x": "shop-store$x",
		"$$ARGOCD_APP_REVISION_SHORT_8":              "$01234567",
	} {
		parameter := spec.HelmParameter{Name: "a", Value: text, ForceString: true}
		source := helm(spec.Helm{Parameters: []spec.HelmParameter{parameter}}).WithExpandedTexts(spec.EscapeDollars)
		e := example{files: chart("{{ quote .Values.a }}"), source: source, fields: data(object.Canonical(cmp.Or(want, text)))}
		t.Run(text, e.check)
	}
}
