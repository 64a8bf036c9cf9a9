package acceptance

import (
	"strings"
	"testing"
)

// Each fault gives one diagnostic, prunes nothing and leaves state as it was.
func TestBadInput(t *testing.T) {
	w := parallel(t)
	w.deploy(configMap("settings", "one"))
	state := w.read("terraform.tfstate")
	good := w.git("rev-parse", "HEAD")
	closed := w.closedPort()
	const sops = "apiVersion: v1\nkind: Secret\nmetadata: {name: db}\nstringData: {password: 'ENC[AES256_GCM,data:abc,iv:def,type:str]'}\nsops: {mac: 'ENC[AES256_GCM,data:x]', version: 3.9.0}\n"
	for _, fault := range []struct {
		name    string
		files   files
		sources string
		says    []string
	}{
		{name: "unknown revision", sources: `[{ repo_url = "@REPO@", path = "app", target_revision = "mian" }]`, says: []string{`"mian"`, "main", "target_revision"}},
		{name: "missing path", sources: `[{ repo_url = "@REPO@", path = "apps" }]`, says: []string{"apps", "does not exist"}},
		{name: "missing directory", sources: `[{ repo_url = "@DIR@/absent" }]`, says: []string{"absent", "repo_url"}},
		{name: "refused connection", sources: `[{ repo_url = "` + closed + `/deploy.git" }]`, says: []string{closed, "connection"}},
		{name: "empty render", files: files{"app/objects.yaml": "# nothing\n"}, says: []string{"render no objects", "allow_empty"}},
		{
			name: "broken YAML", files: files{"app/more.yaml": stream(configMap("a", "1"), "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: b\n    labels: x\n")},
			says: []string{"app/more.yaml:11", "invalid YAML", "Correct the syntax"},
		},
		{
			name: "a file that held objects and no longer looks like Kubernetes", files: files{"app/objects.yaml": "data: [", "app/more.yaml": service},
			says: []string{"app/objects.yaml:1", "the file held ConfigMap @NAME@/settings"},
		},
		{
			name: "template error", files: files{"app/Chart.yaml": chartFile, "app/templates/map.yaml": "kind: ConfigMap\ndata: {{ .Values.a.b }}\n"},
			says: []string{"app/templates/map.yaml:2", "nil pointer"},
		},
		{
			name: "no name", files: files{"app/more.yaml": "\n# comment\napiVersion: v1\nkind: ConfigMap\nmetadata: {}\n"},
			says: []string{"app/more.yaml:3", "ConfigMap has no name", "Set metadata.name"},
		},
		{
			name: "unknown kind", files: files{"app/more.yaml": custom("Gadget", "one", "{}")},
			says: []string{"app/more.yaml:1", "no kind Gadget in @NAME@.example.com/v1", "depends_on"},
		},
		{
			name: "removed version", files: files{"app/more.yaml": strings.Replace(deployment("shop:1"), "apps/v1", "apps/v1beta2", 1)},
			says: []string{"app/more.yaml:1", "one that it serves: apps/v1."},
		},
		{name: "SOPS", files: files{"app/more.yaml": sops}, says: []string{"app/more.yaml:1", "Secret db is encrypted with SOPS"}},
		{name: "bare boolean in an annotation", files: files{"app/more.yaml": annotated("a", "enabled: on")}, says: []string{"metadata.annotations.enabled", "Quote it"}},
	} {
		t.Run(fault.name, func(t *testing.T) {
			w := *w
			w.t = t
			w.git("reset", "--hard", good)
			w.commit(fault.files)
			w.configure(application())
			if fault.sources != "" {
				w.configure(withSources(fault.sources))
			}
			w.fails(applyNow, append(fault.says, `Cannot render application "@NAME@"`)...)
			w.has("configmap/settings")
			before := w.sibling()
			before.write("terraform.tfstate", state)
			w.equal(w.state().keys()+w.state().Status, before.state().keys()+"synced")
		})
	}
}

func TestEmptyRenderNeedsAllowEmpty(t *testing.T) {
	w := parallel(t)
	w.deploy(configMap("settings", "one"))
	w.deploy("# nothing\n", "sync_policy = { allow_empty = true }")
	w.lacks("configmap/settings")
	w.planIsEmpty()
}

func TestValidate(t *testing.T) {
	t.Parallel()
	const source = `sources = [{ repo_url = "https://git.example.com/deploy" }]`
	const valid = "name = \"shop\"\n" + source + "\n"
	for name, invalid := range map[string]struct{ body, says string }{
		"no name":             {source, "No attribute specified"},
		"no sources":          {`name = "shop"`, `"sources" must be specified`},
		"empty sources":       {"name = \"shop\"\nsources = []", "at least 1"},
		"bad name":            {"name = \"My Shop\"\n" + source, "not a valid application name"},
		"bad namespace":       {valid + `destination = { namespace = "a.b" }`, "not a valid namespace"},
		"name and server":     {valid + `destination = { name = "a", server = "b" }`, "cannot be specified when"},
		"source of nothing":   {"name = \"shop\"\nsources = [{ path = \"app\" }]", "No attribute specified"},
		"objects with a path": {"name = \"shop\"\nsources = [{ objects = [], path = \"app\" }]", "cannot be specified when"},
		"helm and kustomize":  {"name = \"shop\"\nsources = [{ repo_url = \".\", helm = {}, kustomize = {} }]", "cannot be specified when"},
		"bad pointer":         {valid + `ignore_differences = [{ kind = "Service", json_pointers = ["spec.ports"] }]`, "must start with a slash"},
		"bad jq":              {valid + `ignore_differences = [{ kind = "Service", jq_path_expressions = [".spec["] }]`, "jq path expression"},
		"bad timeout":         {valid + `timeouts = { create = "10" }`, "with a unit"},
		"bad version":         {valid + `kube_version = "new"`, "Invalid Kubernetes version"},
		"unknown engine":      {valid + `engine = "helm"`, "must be one of"},
		"manifest of a kind":  {`manifest = "{apiVersion: v1, kind: Service}"`, "the manifest is of kind Service"},
		"broken manifest":     {`manifest = "a: 1\nb: ["`, "manifest:2: invalid YAML"},
		"manifest and source": {"manifest = file(\"application.yaml\")\n" + source, "cannot be specified when"},
	} {
		t.Run(name, func(t *testing.T) {
			w := parallel(t)
			w.write("application.yaml", argoManifest)
			w.configure("resource \"gitops_application\" \"test\" {\n" + invalid.body + "\n}")
			w.fails("validate", invalid.says)
		})
	}
}
