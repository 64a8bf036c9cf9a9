//go:build unix

package render_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/plugin"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/limit"
)

// printing is a plugin, mine, that prints a ConfigMap whose value the shell has expanded.
func printing(value string) plugin.Program {
	return running(`printf 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: made}\ndata:\n  v: |-\n    %s\n' "` + value + `"`)
}

func running(script string) plugin.Program {
	return plugin.Program{Name: "mine", Command: []string{"sh", "-c", script}, Env: map[string]string{"TOKEN": marker}}
}

func plugins(programs ...plugin.Program) render.Environment {
	return render.Environment{Plugins: programs}
}

func TestPlugins(t *testing.T) {
	t.Setenv("RUNNER", "leaked")
	mine := spec.Source{Plugin: &spec.Plugin{Name: "mine"}}
	repository := files{"app/name": "here", "lib/name": "beside", "app/link": "-> ../lib/name", "app/out": "-> ../../x", "app/run.sh": "true"}
	chart := files{"app/Chart.yaml": chartYAML("web"), "app/templates/a.yaml": configMap("chart")}
	value := func(text string) map[string]string { return map[string]string{"made data v": fmt.Sprintf("%q", text)} }
	prepared, discovering := printing("$(cat log)"), printing("")
	prepared.Init = []string{"sh", "-c", "printf once >> log; echo noise"}
	discovering.Discover = "**/a.yaml"
	settings := spec.Source{Plugin: &spec.Plugin{
		Name: "mine", Env: []spec.PluginVariable{{Name: "A", Value: "$ARGOCD_APP_NAME-$KUBE_VERSION-$TOKEN"}},
		Parameters: []spec.PluginParameter{{Name: "a-b", String: new("s"), Array: []string{"i"}, Map: map[string]string{"k.l": "m"}}},
	}}
	run(t, map[string]example{
		"a copy of the repository": {files: repository, source: mine, env: plugins(printing("$(cat name ../lib/name link; ls | grep out)")), fields: value("herebesidebeside")},
		"a clean environment":      {files: repository, source: mine, env: plugins(printing("[$RUNNER$(ls -A ~)${#TOKEN}]")), fields: value("[7]")},
		"init, in each copy":       {files: repository, source: mine, env: plugins(prepared), fields: value("once")},
		"Argo CD's variables": {
			files: repository, source: settings, capabilities: render.Capabilities{KubeVersion: "v1.34.2-eks-1"},
			env:    plugins(printing("$ARGOCD_ENV_A $PARAM_A_B $PARAM_A_B_0 $PARAM_A_B_K_L $ARGOCD_APP_PARAMETERS")),
			fields: value(`shop-1.34.2- s i m [{"array":["i"],"map":{"k.l":"m"},"name":"a-b","string":"s"}]`),
		},
		"discovery comes first":   {files: chart, env: plugins(discovering), names: "made"},
		"but not before a block":  {files: chart, env: plugins(discovering), source: spec.Source{Helm: &spec.Helm{SkipTests: true}}, names: "chart"},
		"no rule, and not named":  {files: chart, env: plugins(printing("")), names: "chart"},
		"another name":            {files: chart, env: plugins(discovering), source: spec.Source{Plugin: &spec.Plugin{Name: "sh"}}, err: "plugin sh, which is not set up"},
		"a program of the source": {files: repository, source: mine, env: plugins(plugin.Program{Name: "mine", Command: []string{"./run.sh"}}), err: "cannot run ./run.sh"},
		"a failure":               {files: repository, source: mine, env: plugins(running("echo no $TOKEN >&2; exit 3")), err: "exit status 3: no (sensitive)"},
		"too much output":         {files: repository, source: mine, env: plugins(running("cat /dev/zero")), err: "prints more than 64 MiB"},
		"too much time":           {files: repository, source: mine, env: plugins(running("sleep 600")), budget: limit.Budget{Time: 50 * time.Millisecond}, err: "takes more than"},
	})
	result := example{files: repository, source: mine, env: plugins(printing("$PWD"))}.mustRender(t)
	if gaps := fmt.Sprint(result.Gaps); !strings.Contains(gaps, "differs between two runs: ConfigMap made at .data.v") {
		t.Errorf("unsteady output: %s", gaps)
	}
}

func TestVaultPlaceholders(t *testing.T) {
	annotated := func(annotations, data string) files {
		return files{"app/a.yaml": "{apiVersion: v1, kind: Secret, metadata: {name: a, annotations: {" + annotations + "}}, " + data + "}"}
	}
	for name, c := range map[string]struct {
		example
		unfilled string
	}{
		"a path":           {example{files: annotated("", "stringData: {a: 'x<path:db#key | base64encode>'}")}, "Secret a"},
		"bare in data":     {example{files: annotated("", "data: {a: '<path:db#key>'}")}, "Secret a"},
		"encoded":          {example{files: annotated("", "data: {a: PHBhdGg6ZGIja2V5Pg==}")}, "Secret a"},
		"a key":            {example{files: annotated("avp.kubernetes.io/path: db", "stringData: {a: <key>}")}, "Secret a"},
		"no annotation":    {example{files: annotated("", "stringData: {a: <key>}")}, ""},
		"an exempt object": {example{files: annotated("avp.kubernetes.io/ignore: 'true'", "stringData: {a: '<path:db#key>'}")}, ""},
		"a chart": {example{
			files: files{"app/Chart.yaml": chartYAML("web"), "app/prod.yaml": "v: <path:db#key>", "app/templates/a.yaml": configMap("{{ .Values.n }}") + "data: {v: '{{ .Values.v }}'}"},
			source: spec.Source{Plugin: &spec.Plugin{
				Name: "argocd-vault-plugin-helm", Env: []spec.PluginVariable{{Name: "HELM_ARGS", Value: "-f prod.yaml --set=n=b"}},
			}},
		}, "ConfigMap b"},
	} {
		result := c.mustRender(t)
		same(t, name, strings.Join(result.Sources[0].Unfilled, ", "), c.unfilled)
		if (len(result.Gaps) > 0) != (c.unfilled != "") {
			t.Errorf("%s: gaps %v", name, result.Gaps)
		}
	}
}
