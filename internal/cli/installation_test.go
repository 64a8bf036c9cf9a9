package cli

import (
	"io"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"testing"
)

func withSource(manifest, fields string) string {
	return strings.Replace(manifest, "source: {", "source: {"+fields+", ", 1)
}

func TestDiffFindsArgoCDSettings(t *testing.T) {
	const options = "configs:\n  cm:\n    kustomize.buildOptions: --load-restrictor LoadRestrictionsNone\n"
	c := newClone(t, files{
		"root.yaml": application("shop", "shop"), "shop/kustomization.yaml": "resources: [../shared/map.yaml, secret.yaml]",
		"shared/map.yaml": configMap("shop", "one"), "shop/secret.yaml": secret("hunter1"), "argocd/values.yaml": options,
	})
	c.write(files{"shared/map.yaml": configMap("shop", "two"), "argocd/values.yaml": options + "    resource.exclusions: '[{kinds: [Secret]}]'"})
	c.run(succeeded, "diff").says("two", "settings are read from argocd/values.yaml", "Secret login", "exclude this kind").
		neverSays("Secret shop/login")
	c.write(files{"cm.txt": "kind: ConfigMap\nmetadata: {name: argocd-cm}\ndata: {configManagementPlugins: '[{name: a}]'}"})
	c.run(succeeded, "diff --argocd-settings cm.txt").says("outside the kustomization's directory").neverSays("settings are read from")
}

func TestDiffFetchesOnlyOpenURLs(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, configMap("remote", "answer to "+r.URL.Path))
	}))
	t.Cleanup(server.Close)
	naming := func(file string) files {
		return files{"shop/kustomization.yaml": "resources: ['" + server.URL + file + "']"}
	}
	c := newClone(t, naming("/one.yaml"))
	c.commit(files{"root.yaml": application("shop", "shop")})
	c.write(naming("/two.yaml"))
	c.run(succeeded, "diff").says("is not fetched", "--allow-url").neverSays("answer to", "--token")
	c.run(succeeded, "diff --allow-url", server.URL).says("answer to /one.yaml", "answer to /two.yaml")
	c.run(failed, "diff --allow-url files.test").says("not an http or https URL")
}

func TestDiffRunsOnlyNamedPlugins(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the plugin is cat")
	}
	set := `apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: set}
spec:
  generators: [{plugin: {configMapRef: {name: service}}}]
  template:
    metadata: {name: '{{ name }}'}
    spec: {source: {repoURL: "` + remote + `", path: shop, plugin: {env: [{name: A, value: b}]}}}
`
	c := newClone(t, files{"set.yaml": set, "shop/in.txt": configMap("shop", "one"), "rows.txt": "- name: from-row"})
	c.write(files{"shop/in.txt": configMap("shop", "two")})
	c.run(succeeded, "diff").says("--plugin-rows service=FILE")
	c.run(succeeded, "diff --plugin-rows service=rows.txt").says("from-row", "none discovers it")
	c.run(succeeded, "diff --plugin-rows service=rows.txt --plugin-discover cat=in.* --plugin", "cat=cat in.txt").
		says("from-row", "two").neverSays("none discovers it")
}

func TestRenderIgnoresNoField(t *testing.T) {
	c := newClone(t, files{"shop/map.yaml": configMap("shop", "of web")})
	c.git("tag", "web/1.0.5")
	c.commit(files{"shop/map.yaml": configMap("shop", "of another")})
	c.git("tag", "1.0.9")
	c.git("tag", "web/2.0.0")
	c.stdin = withSource(applicationAt(fileURL(c.dir), "1.0.*", "shop", "shop"), "tagPrefix: web/, helm: {passCredentials: true}")
	c.run(succeeded, "render -").says("of web", "helm.passCredentials is not acted on")
}

func TestSettingsThatAreNotActedOnAreNamed(t *testing.T) {
	c := newClone(t, usual())
	c.stdin = withSource(applicationAt(fileURL(c.dir), "HEAD", "mail", "mail"), "helm: {valueFiles: ['secrets://values.yaml']}")
	for data, want := range map[string]string{
		"helm.valuesFileSchemes: https":                                                 "helm.valuesFileSchemes lacks secrets",
		"helm.valuesFileSchemes: 'https, secrets'":                                      "",
		"resource.compareoptions: 'ignoreAggregatedRoles: true'":                        "ignoreAggregatedRoles is not acted on",
		"resource.compareoptions: 'ignoreResourceStatusField: none'":                    "ignoreResourceStatusField is not acted on",
		"resource.compareoptions: 'ignoreResourceStatusField: off'":                     "ignoreResourceStatusField is not acted on",
		"resource.compareoptions: 'ignoreAggregatedRoles: [true]'":                      "compareoptions is not acted on",
		"resource.compareoptions: 'ignoreResourceStatusField: \"\"'":                    "",
		"resource.compareoptions: 'ignoreResourceStatusField: all'":                     "",
		"resource.customizations.knownTypeFields.a.io_Rollout: '[{field: spec}]'":       "knownTypeFields for Rollout is not acted on",
		"resource.customizations: '{a.io/Rollout: {knownTypeFields: [{field: spec}]}}'": "knownTypeFields for Rollout is not acted on",
		"resource.sensitive.mask.annotations: token":                                    "resource.sensitive.mask.annotations is not acted on",
	} {
		c.write(files{"cm.txt": data})
		if printed := c.run(succeeded, "render - --argocd-settings cm.txt"); want == "" {
			printed.neverSays("argocd-cm")
		} else {
			printed.says(want)
		}
	}
}
