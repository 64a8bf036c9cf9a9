package acceptance

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"
)

// labelled is one of several applications in a configuration, named after its label.
func labelled(label, sources string) string {
	return strings.NewReplacer(`"test"`, `"`+label+`"`, `name        = "@NAME@"`, `name = "@NAME@-`+label+`"`).Replace(withSources(sources))
}

var addressOfAnError = regexp.MustCompile(`with gitops_application\.([\w-]+),`)

// eachFails runs a command that must give one error for each of count applications, and returns the errors by label.
func (w *workspace) eachFails(command string, count int) (output string, errs map[string]string) {
	w.t.Helper()
	output, code := w.try(strings.Fields(command)...)
	all := strings.Split("\n"+output, "\nError: ")[1:]
	errs = map[string]string{}
	for _, text := range all {
		if address := addressOfAnError.FindStringSubmatch(text); address != nil {
			errs[address[1]] = text
		}
	}
	if code != 1 || len(all) != count || len(errs) != count {
		w.t.Fatalf("terraform %s gave code %d and %d errors for %d applications, want 1 and one each for %d:\n%s", command, code, len(all), len(errs), count, output)
	}
	return output, errs
}

// Each fault gives one diagnostic, prunes nothing and leaves state as it was.
func TestBadInput(t *testing.T) {
	w := parallel(t)
	w.isRemote = true
	closed := w.closedPort()
	const sops = "apiVersion: v1\nkind: Secret\nmetadata: {name: db}\nstringData: {password: 'ENC[AES256_GCM,data:abc,iv:def,type:str]'}\n"
	faults := []struct {
		label   string
		files   files
		sources string
		says    []string
	}{
		{label: "unknown-revision", sources: `[{ repo_url = "@REPO@", path = "app", target_revision = "mian" }]`, says: []string{`"mian"`, "main", "target_revision"}},
		{label: "missing-path", sources: `[{ repo_url = "@REPO@", path = "apps" }]`, says: []string{"apps", "does not exist"}},
		{label: "missing-directory", sources: `[{ repo_url = "@DIR@/absent" }]`, says: []string{"absent", "repo_url"}},
		{label: "closed-port", sources: `[{ repo_url = "` + closed + `/deploy.git" }]`, says: []string{closed, "connection"}},
		{label: "empty-render", files: files{"app/objects.yaml": "# nothing\n"}, says: []string{"render no objects", "allow_empty"}},
		{
			label: "broken-yaml", files: files{"app/more.yaml": stream(configMap("a", "1"), "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: b\n    labels: x\n")},
			says: []string{"app/more.yaml:11", "invalid YAML", "Correct the syntax"},
		},
		{
			label: "no-longer-like-kubernetes", files: files{"app/objects.yaml": "data: [", "app/more.yaml": service},
			says: []string{"app/objects.yaml:1", "the file held ConfigMap @NAME@/no-longer-like-kubernetes"},
		},
		{
			label: "template-error", files: files{"app/Chart.yaml": chartFile, "app/templates/map.yaml": "kind: ConfigMap\ndata: {{ .Values.a.b }}\n"},
			says: []string{"app/templates/map.yaml:2", "nil pointer"},
		},
		{
			label: "no-name", files: files{"app/more.yaml": "\n# comment\napiVersion: v1\nkind: ConfigMap\nmetadata: {}\n"},
			says: []string{"app/more.yaml:3", "ConfigMap has no name", "Set metadata.name"},
		},
		{
			label: "unknown-kind", files: files{"app/more.yaml": custom("Gadget", "one", "{}")},
			says: []string{"app/more.yaml:1", "no kind Gadget in @NAME@.example.com/v1", "depends_on"},
		},
		{
			label: "removed-version", files: files{"app/more.yaml": strings.Replace(deployment("shop:1"), "apps/v1", "apps/v1beta2", 1)},
			says: []string{"app/more.yaml:1", "one that it serves: apps/v1."},
		},
		{label: "sops", files: files{"app/more.yaml": sops}, says: []string{"app/more.yaml:1", "Secret db is encrypted with SOPS"}},
		{label: "bare-boolean-in-an-annotation", files: files{"app/more.yaml": annotated("a", "enabled: on")}, says: []string{"metadata.annotations.enabled", "Quote it"}},
	}
	// Each fault has an application of its own, in a directory of its own.
	goodFiles, badFiles := files{}, files{}
	var good, bad string
	for _, fault := range faults {
		sources := fmt.Sprintf(`[{ repo_url = "@REPO@", path = "%s/app", target_revision = "main" }]`, fault.label)
		good += labelled(fault.label, sources)
		bad += labelled(fault.label, cmp.Or(fault.sources, sources))
		goodFiles[fault.label+"/app/objects.yaml"] = configMap(fault.label, "one")
		for name, content := range fault.files {
			badFiles[fault.label+"/"+name] = content
		}
	}
	w.commit(goodFiles)
	w.configure(good)
	w.apply()
	resources := func() string {
		var state struct{ Resources any }
		w.must(json.Unmarshal([]byte(w.read("terraform.tfstate")), &state))
		return fmt.Sprint(state.Resources)
	}
	before := resources()

	w.commit(badFiles)
	w.configure(bad)
	_, errs := w.eachFails(applyNow, len(faults))
	for _, fault := range faults {
		w.says(errs[fault.label], append(fault.says, `Cannot render application "@NAME@-`+fault.label+`"`)...)
		w.has("configmap/" + fault.label)
	}
	w.equal(resources(), before)
}

func TestEmptyRenderNeedsAllowEmpty(t *testing.T) {
	w := parallel(t)
	w.deploy(configMap("settings", "one"))
	w.deploy("# nothing\n", "sync_policy = { allow_empty = true }")
	w.lacks("configmap/settings")
	w.planIsEmpty()
}

func TestValidate(t *testing.T) {
	w := parallel(t)
	const source = `sources = [{ repo_url = "https://git.example.com/deploy" }]`
	const valid = "name = \"shop\"\n" + source + "\n"
	faults := map[string]struct{ body, says string }{
		"no-name":             {source, "No attribute specified"},
		"no-sources":          {`name = "shop"`, `"sources" must be specified`},
		"empty-sources":       {"name = \"shop\"\nsources = []", "at least 1"},
		"bad-name":            {"name = \"My Shop\"\n" + source, "not a valid application name"},
		"bad-namespace":       {valid + `destination = { namespace = "a.b" }`, "not a valid namespace"},
		"name-and-server":     {valid + `destination = { name = "a", server = "b" }`, "cannot be specified when"},
		"source-of-nothing":   {"name = \"shop\"\nsources = [{ path = \"app\" }]", "No attribute specified"},
		"objects-with-a-path": {"name = \"shop\"\nsources = [{ objects = [], path = \"app\" }]", "cannot be specified when"},
		"helm-and-kustomize":  {"name = \"shop\"\nsources = [{ repo_url = \".\", helm = {}, kustomize = {} }]", "cannot be specified when"},
		"bad-pointer":         {valid + `ignore_differences = [{ kind = "Service", json_pointers = ["spec.ports"] }]`, "must start with a slash"},
		"bad-jq":              {valid + `ignore_differences = [{ kind = "Service", jq_path_expressions = [".spec["] }]`, "jq path expression"},
		"bad-timeout":         {valid + `timeouts = { create = "10" }`, "with a unit"},
		"bad-version":         {valid + `kube_version = "new"`, "Invalid Kubernetes version"},
		"unknown-engine":      {valid + `engine = "helm"`, "must be one of"},
		"manifest-of-a-kind":  {`manifest = "{apiVersion: v1, kind: Service}"`, "the manifest is of kind Service"},
		"broken-manifest":     {`manifest = "a: 1\nb: ["`, "manifest:2: invalid YAML"},
		"manifest-and-source": {"manifest = file(\"application.yaml\")\n" + source, "cannot be specified when"},
	}
	var resources string
	for label, fault := range faults {
		resources += fmt.Sprintf("resource \"gitops_application\" %q {\n%s\n}\n", label, fault.body)
	}
	w.write("application.yaml", argoManifest)
	w.configure(resources)
	_, errs := w.eachFails("validate", len(faults))
	for label, fault := range faults {
		w.says(errs[label], fault.says)
	}
}
