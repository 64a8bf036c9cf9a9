package acceptance

import (
	"fmt"
	"strings"
	"sync"
	"testing"
)

func TestTransportsAndCredentials(t *testing.T) {
	w := parallel(t)
	private, err := gitServer.NewPrivateRepo(w.name + "-private")
	w.must(err)
	_, err = private.Commit(map[string]string{"https/a.yaml": configMap("https", "1"), "ssh/a.yaml": configMap("ssh", "1"), "file/a.yaml": configMap("file", "1")})
	w.must(err)
	w.write("plain/a.yaml", configMap("plain", "1"))
	credentials := func(password string) string {
		return fmt.Sprintf(`repositories = [
			{ url = %q, username = %q, password = %q, ca_certificate = %q },
			{ url = %q, ssh_private_key = %q, known_hosts = %q },
		]`, private.HTTPSURL(), gitServer.Username, password, gitServer.CACertificate, private.SSHURL(), gitServer.SSHPrivateKey, gitServer.KnownHosts)
	}
	sources := withSources(fmt.Sprintf(`[
		{ repo_url = %q, path = "https" },
		{ repo_url = %q, path = "ssh" },
		{ repo_url = %q, path = "file" },
		{ repo_url = "${path.module}/plain" },
		{ objects = [yamlencode({ apiVersion = "v1", kind = "ConfigMap", metadata = { name = "inline" } })] },
	]`, private.HTTPSURL(), private.SSHURL(), private.FileURL()))

	w.provider = credentials("marker-wrong")
	w.configure(sources)
	w.neverLeaks(w.fails("plan", private.HTTPSURL(), "repositories"), "marker-wrong")

	w.provider = credentials(gitServer.Password)
	w.configure(sources)
	w.neverLeaks(w.apply()+w.read("terraform.tfstate"), gitServer.Password)
	w.has("configmap/https", "configmap/ssh", "configmap/file", "configmap/plain", "configmap/inline")
	w.planIsEmpty()

	w.write("plain/a.yaml", configMap("plain", "2"))
	w.equal(w.plan().changed(), "~@NAME@: ConfigMap @NAME@/plain")
}

func TestRevisions(t *testing.T) {
	w := parallel(t)
	commits := map[string]string{}
	for _, version := range []string{"v1.0.0", "v1.2.0", "v2.0.0"} {
		commits[version] = w.commit(files{"app/kustomization.yaml": "resources: [a.yaml]\n", "app/a.yaml": configMap("a", version)})
		w.git("tag", "--annotate", "--message", version, version)
	}
	w.git("branch", "old", "v1.0.0")
	targets := []struct{ revision, version string }{
		{"old", "v1.0.0"}, {"v1.2.0", "v1.2.0"}, {"1.x", "v1.2.0"}, {"HEAD", "v2.0.0"}, {commits["v1.2.0"], "v1.2.0"}, {commits["v1.0.0"][:8], "v1.0.0"},
	}
	var resources string
	for i, target := range targets {
		label := fmt.Sprint("r", i)
		resources += labelled(label, fmt.Sprintf(`[{ repo_url = "@REPO@", path = "app", target_revision = %q, kustomize = { name_prefix = %q } }]`, target.revision, label))
		resources += fmt.Sprintf("output %[1]q { value = gitops_application.%[1]s.revisions[%[2]q] }\n", label, "@REPO@@"+target.revision)
	}
	w.configure(resources)
	output := w.apply()
	for i, target := range targets {
		w.equal(w.get(fmt.Sprintf("configmap/r%da", i), ".data.value"), target.version)
		w.says(output, fmt.Sprintf("r%d = %q", i, commits[target.version]))
	}
}

func TestSubmodule(t *testing.T) {
	w := parallel(t)
	w.isRemote = true
	base, err := gitServer.NewRepo(w.name + "-base")
	w.must(err)
	_, err = base.Commit(map[string]string{"a.yaml": configMap("from-submodule", "1")})
	w.must(err)
	w.git("-c", "protocol.file.allow=always", "submodule", "add", base.FileURL(), "app")
	w.git("config", "--file", ".gitmodules", "submodule.app.url", "../"+w.name+"-base.git")
	w.commit(nil)
	w.configure(application())
	w.apply()
	w.has("configmap/from-submodule")
}

// Each application spells the repository its own way, and has a Kustomize build of its own.
func TestOneFetchServesManyApplications(t *testing.T) {
	w := parallel(t)
	w.isRemote = true
	w.commit(files{"app/kustomization.yaml": "resources: [a.yaml]\n", "app/a.yaml": deployment("shop:1", "replicas: 0")})
	w.configure(`resource "gitops_application" "many" {
		count       = 8
		name        = "@NAME@-${count.index}"
		destination = { namespace = "@NAME@" }
		sources = [{
			repo_url  = element(["@REPO@", "@REPO@/"], count.index)
			path      = "app"
			kustomize = { name_suffix = "-${count.index}" }
		}]
	}`)
	w.apply()
	// One is of the commit, and one of the files that are read.
	w.equal(fmt.Sprint(w.repo.Fetches(), " fetches"), "2 fetches")
	w.has("deployment/web-0", "deployment/web-7")
	listings := w.repo.Listings()
	w.planIsEmpty()
	w.equal(fmt.Sprint(w.repo.Fetches(), " fetches, ", w.repo.Listings()-listings, " listing"), "2 fetches, 1 listing")
}

func TestRunsShareACache(t *testing.T) {
	w := parallel(t)
	w.isRemote = true
	w.commit(files{"app/a.yaml": configMap("a", "shared")})
	config := requiredProviders + w.withProvider(application())
	outputs := make([]string, 3)
	var group sync.WaitGroup
	for i := range outputs {
		run := w.sibling()
		run.write("main.tf", config)
		group.Go(func() {
			output, _ := run.command("plan").CombinedOutput()
			outputs[i] = string(output)
		})
	}
	group.Wait()
	for _, output := range outputs {
		w.says(output, `value = "shared"`, "1 to add")
	}
}

func TestHelmChart(t *testing.T) {
	w := parallel(t)
	w.isRemote = true
	w.commit(files{
		"app/Chart.yaml":          chartFile,
		"app/values.yaml":         "a: chart\nb: chart\nc: chart\n",
		"app/values.schema.json":  `{"required": ["absent"]}`,
		"app/prod.yaml":           "b: file\nc: file\n",
		"app/motd.txt":            "hello",
		"app/crds/widget.yaml":    crd("Widget", "Namespaced", anySpec),
		"app/templates/test.yaml": annotated("test", "helm.sh/hook: test"),
		"env/shared.yaml":         "shared: by-ref\n",
		"app/templates/map.yaml": `apiVersion: v1
kind: ConfigMap
metadata:
  name: overwritten
  name: {{ .Release.Name }}
data:
  value: {{ list .Values.a .Values.b .Values.c .Values.shared (kindOf .Values.n) (kindOf .Values.s) .Values.motd .Release.Namespace .Capabilities.KubeVersion.Minor (.Capabilities.APIVersions.Has "x/v1") | join " " }}
`,
	})
	w.configure(withSources(`[{ repo_url = "` + strings.TrimSuffix(w.repo.HTTPSURL(), ".git") + `.git/", ref = "env" }, {
		repo_url = "@REPO@", path = "app"
		helm = {
			release_name = "release", namespace = "seen", kube_version = "1.29.0", api_versions = ["x/v1"]
			value_files  = ["prod.yaml", "absent.yaml", "$env/env/shared.yaml"], ignore_missing_value_files = true
			values       = ["c: first", yamlencode({ c = "last" })]
			parameters   = { n = "1" }, string_parameters = { s = "1" }, file_parameters = [{ name = "motd", path = "motd.txt" }]
			skip_crds    = true, skip_schema_validation = true
		}
	}]`))
	w.apply()
	w.equal(w.state().keys(), "@NAME@: ConfigMap @NAME@/release")
	w.equal(w.get("configmap/release", ".data.value"), "chart file last by-ref int64 string hello seen 29 true")
	w.planIsEmpty()
}

func TestChartSeesTheClusterAndItsOwnCRD(t *testing.T) {
	w := parallel(t)
	w.commit(files{
		"app/Chart.yaml":       chartFile,
		"app/crds/widget.yaml": crd("Widget", "Namespaced", anySpec),
		"app/templates/a.yaml": `{{ if .Capabilities.APIVersions.Has "@NAME@.example.com/v1/Widget" }}` + custom("Widget", "own", "{}") + "{{ end }}",
		"app/templates/b.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: seen}\ndata:\n  value: {{ .Capabilities.KubeVersion }} {{ .Capabilities.APIVersions.Has \"apps/v1/Deployment\" }} {{ .Capabilities.APIVersions.Has \"x/v1\" }}\n",
	})
	w.configure(application())
	w.apply()
	w.has("widgets.@NAME@.example.com/own")
	w.says(w.kubectl("get --raw /version"), strings.TrimSuffix(w.get("configmap/seen", ".data.value"), " true false"))
	w.planIsEmpty()

	w.configure(application(`kube_version = "1.29.1"`, `api_versions = ["x/v1"]`))
	w.apply()
	w.equal(w.get("configmap/seen", ".data.value"), "v1.29.1 true true")
}

func TestKustomize(t *testing.T) {
	w := parallel(t)
	w.commit(files{
		"base/kustomization.yaml":  "resources: [web.yaml]\n",
		"base/web.yaml":            deployment("shop:1"),
		"extra/kustomization.yaml": "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\nresources: [a.yaml]\n",
		"extra/a.yaml":             configMap("extra", "1"),
		"app/kustomization.yaml":   "resources: [../base]\ncommonAnnotations: {by: file}\n",
	})
	w.configure(withSources(`[{
		repo_url = "@REPO@", path = "app"
		kustomize = {
			name_prefix = "a-", name_suffix = "-z", namespace = "@NAME@", images = ["shop:2"], replicas = [{ name = "web", count = 2 }]
			common_labels = { team = "shop" }, force_common_labels = true, label_without_selector = true, label_include_templates = true
			common_annotations = { by = "$ARGOCD_APP_PROJECT_NAME" }, force_common_annotations = true, common_annotations_envsubst = true
			components = ["../extra", "../absent"], ignore_missing_components = true
			patches = [{ target = { kind = "Deployment" }, patch = jsonencode([{ op = "add", path = "/spec/revisionHistoryLimit", value = 3 }]) }]
		}
	}]`, `project = "retail"`))
	w.apply()
	w.has("configmap/a-extra-z")
	w.equal(w.get("deployment/a-web-z", image+"} {.spec.replicas} {.spec.revisionHistoryLimit} {.metadata.annotations.by} {.spec.template.metadata.labels.team} {.spec.selector.matchLabels"),
		`shop:2 2 3 retail shop {"app":"web"}`)
	w.planIsEmpty()
}

func TestDirectory(t *testing.T) {
	w := parallel(t)
	w.commit(files{
		"app/a.yaml":        configMap("a", "first source"),
		"app/deep/b.json":   `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "b"}}`,
		"app/deep/skip.yml": configMap("excluded", "1"),
		"app/c.yaml":        configMap("not-included", "1"),
		"app/d.jsonnet":     `function(name) {apiVersion: "v1", kind: "ConfigMap", metadata: {name: name}, data: {value: std.extVar("v") + import "lib.libsonnet"}}`,
		"lib/lib.libsonnet": `"-lib"`,
		"later/a.yaml":      configMap("a", "later source"),
	})
	w.configure(withSources(`[{
		repo_url = "@REPO@", path = "app"
		directory = {
			recurse = true, include = "{a.yaml,d*}", exclude = "*skip*"
			jsonnet = { tlas = [{ name = "name", value = "d" }], ext_vars = [{ name = "v", value = "'c' + 'ode'", code = true }], libs = ["lib"] }
		}
	}, { repo_url = "@REPO@", path = "later" }]`))
	w.says(w.apply(), "ConfigMap @NAME@/a is in app/a.yaml:1 and in later/a.yaml:1")
	w.equal(w.state().keys(), "@NAME@: ConfigMap @NAME@/a; @NAME@: ConfigMap @NAME@/b; @NAME@: ConfigMap @NAME@/d")
	w.equal(w.get("configmap/a", ".data.value")+", "+w.get("configmap/d", ".data.value"), "later source, code-lib")
}
