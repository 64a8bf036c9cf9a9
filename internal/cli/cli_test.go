package cli

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

func TestRender(t *testing.T) {
	written := usual()
	written["shop/more.yaml"] = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: things.example.com}
spec: {group: example.com, names: {kind: Thing}, versions: [{name: v1, schema: {openAPIV3Schema: {type: object}}}]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: "..\\..:\e[2J\r", annotations: {big: "9007199254740993", odd: "\u202e\u0085 x\n---\n"}}
size: 9007199254740993
`
	written["apps/twin.yaml"] = application("twin", "shop")
	c := newClone(t, written)
	line := "render root.yaml --override " + remote + "=."
	stream := c.run(succeeded, line).says("# root/shop: Secret shop/login\n", "password: KHNlbnNpdGl2ZSk=", "openAPIV3Schema:\n", "size: 9007199254740993").
		neverSays("hunter", "aHVudGVy", "\x1b", "\r", "\u0085", "Conflict")
	manifests, err := object.Decode("stream", []byte(stream.stdout))
	if c.must(err); len(manifests) != 8 {
		t.Fatalf("got %d objects:\n%s", len(manifests), stream.stdout)
	}
	if odd := manifests[4].GetAnnotations()["odd"]; odd != "\u202e\u0085 x\n---\n" {
		t.Errorf("the annotation has become %q", odd)
	}

	c.stdin = written["root.yaml"]
	c.run(succeeded, "render - --ignore-kind *.argoproj.io --exclude mail --override "+remote+"=.").says("kind: ConfigMap").neverSays("kind: Application", "mail")

	dir := filepath.Join(t.TempDir(), "out")
	c.run(succeeded, line, "--output-dir", dir)
	var names []string
	c.must(fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return err
	}))
	if got := strings.Join(names, " "); len(names) != 8 || !strings.Contains(got, "root/shop/Secret_shop_login.yaml") || !strings.Contains(got, "root/shop/ClusterRole_..-..---2J-.yaml") {
		t.Errorf("got %s", got)
	}
	c.run(failed, line, "--output-dir", dir).says("is not empty")
}

func TestReport(t *testing.T) {
	long := `{\"kind\":\"ConfigMap\",\"data\":{\"a\":\"` + strings.Repeat(`line\\n`, 10_000) + `\"}}`
	plan := `{"format_version":"1.2","resource_changes":[{"address":"gitops_application.a","type":"gitops_application",
		"change":{"actions":["create"],"after":{"rendered":{"a: ConfigMap a/long":"` + long + `"}}}}]}`
	c := newClone(t, files{"plan.json": plan, "tfplan": "PK\x03\x04"})
	c.run(succeeded, "report plan.json").says("## GitOps plan", "Left out to stay within 65536 bytes")
	c.run(succeeded, "report plan.json --max-length 0 --title Production").says("## Production").neverSays("Left out")
	c.stdin = plan
	c.run(hasChanges, "report --format text --color always --exit-code -").says("\x1b[32m+     line").neverSays("Left out")
	c.run(succeeded, "report --format html -o report.html plan.json").neverSays("GitOps")
	if page, _ := os.ReadFile(filepath.Join(c.dir, "report.html")); !strings.HasPrefix(string(page), "<!DOCTYPE html>") {
		t.Errorf("got %.100s", page)
	}
	c.run(failed, "report tfplan").says("tfplan: this is a saved plan in Terraform's binary format", "terraform show -json")
}

func TestBadCommandLines(t *testing.T) {
	c := newClone(t, usual())
	c.git("branch", "shop")
	for line, want := range map[string]string{
		"plan":                                   `"plan" is not a command`,
		"report":                                 "give one file",
		"report --format pdf x":                  "not markdown, html, text or json",
		"report --max-length -1 x":               "negative",
		"report absent.json":                     "absent.json",
		"diff --bogus":                           "diff --help",
		"diff --base nope":                       "fetch-depth",
		"diff --base=--output=x":                 "neither a revision",
		"diff --target shop":                     "both a revision and a directory",
		"diff absent.yaml":                       "absent.yaml is neither in HEAD",
		"diff shop/map.yaml":                     "holds no Application",
		"diff shop":                              "found no Application",
		"diff --ignore-line (":                   "--ignore-line",
		"diff --app [":                           "not a valid glob",
		"diff --selector !!":                     "--selector",
		"diff --kube-version new":                "not a version",
		"diff --clusters root.yaml":              "holds no cluster Secret",
		"render":                                 "at least one file",
		"render root.yaml --override nonsense":   "not URL=DIR",
		"render root.yaml --override a=absent":   "not a directory",
		"render root.yaml --token https://a=t0k": "environment variable",
		"render \x1b[2J":                         `\x1b[2J`,
	} {
		c.run(failed, line).says("Error: ", want).neverSays("\x1b", "t0k")
	}
}

func TestHelpAndTheGuideHaveEveryFlag(t *testing.T) {
	c := newClone(t, nil)
	guide, err := os.ReadFile("../../templates/guides/commands.md")
	c.must(err)
	for _, flag := range Flags() {
		c.run(succeeded, flag.Command+" --help").says("Usage: terraform-provider-gitops "+flag.Command, "--"+flag.Name+" ")
		if !strings.Contains(string(guide), "`--"+flag.Name) {
			t.Errorf("the guide lacks --%s", flag.Name)
		}
	}
	c.run(succeeded, "--help").says("report", "diff", "render")
	c.run(succeeded, "--version").says("1.2.3")
	c.run(succeeded, "version").says("1.2.3")
	if IsCommand(nil) || IsCommand([]string{"-debug"}) || IsCommand([]string{"--debug=true"}) || !IsCommand([]string{"-h"}) {
		t.Error("the plugin's arguments and the commands' are confused")
	}
}

func TestALoginsNextStepNamesTheFlag(t *testing.T) {
	if next := inFlags("Set `password` for this URL in the provider's `repositories`."); !strings.Contains(next, "--token") {
		t.Errorf("%q leaves a command's user with only an attribute", next)
	}
}
