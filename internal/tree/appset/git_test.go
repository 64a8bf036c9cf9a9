package appset

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

func git(settings string) string { return "{git: {repoURL: r, " + settings + "}}" }

func TestGitDirectories(t *testing.T) {
	files := repository(map[string]string{"apps/My_App/k": "", "apps/b/deep/k": "", "apps/.hidden/x/k": "", "apps/file": "", ".git/HEAD": ""})
	files["apps/link"] = &fstest.MapFile{Mode: fs.ModeSymlink, Data: []byte("b")}
	const path = "{{ .path.path }}"
	checkRows(t, world{files: files}, []rowsCase{
		{name: "parameters", generator: git("directories: [{path: apps/My_App}]"),
			want: []string{`{"path":{"basename":"My_App","basenameNormalized":"my-app","path":"apps/My_App","segments":["apps","My_App"]}}`}},
		{name: "no files, links or dot-directories", generator: git("directories: [{path: 'apps/*'}, {path: '*/*/*'}, {path: '*'}]"), print: path,
			want: []string{"apps", "apps/My_App", "apps/b", "apps/b/deep"}},
		{name: "** is one segment", generator: git("directories: [{path: 'apps/**'}]"), print: path, want: []string{"apps/My_App", "apps/b"}},
		{name: "an earlier exclude wins", generator: git("directories: [{path: apps/b, exclude: true}, {path: 'apps/*'}]"), print: path, want: []string{"apps/My_App"}},
		{name: "an exclude spares what is below", generator: git("directories: [{path: apps/b, exclude: true}, {path: 'apps/*/*'}]"), print: path, want: []string{"apps/b/deep"}},
		{name: "suppress files", generator: git("directories: [{path: apps/b}], files: [{path: apps/file}]"), print: path, want: []string{"apps/b"}},
		{name: "prefix", generator: git("directories: [{path: apps/b}], pathParamPrefix: p"), print: "{{ keys . }} {{ .p.path.basename }}", want: []string{"[p] b"}},
		{name: "legacy", legacy: true, generator: git("directories: [{path: apps/My_App}]"), print: "{{path}} {{path.basename}} {{path.basenameNormalized}} {{path[0]}}",
			want: []string{"apps/My_App My_App my-app apps"}},
		{name: "legacy prefix", legacy: true, generator: git("directories: [{path: apps/b}], pathParamPrefix: p"), print: "{{p.path}} {{p.path[1]}} {{path}}", want: []string{"apps/b b {{path}}"}},
		{name: "bad pattern", generator: git("directories: [{path: 'apps/['}]"), wantError: []string{`generators[0].git: directories[0].path "apps/["`}},
	})
}

func TestGitFiles(t *testing.T) {
	files := repository(map[string]string{
		"c/EU/My_Config.yaml": "{path: own, a: {b: 1, l: [x, true]}}", "c/list.json": `[{"id": 1}, {"id": 2}]`, "c/none.json": "[]", "empty.yaml": "",
		"bad/syntax.yaml": "a: 1\nb: [\n", "bad/text.yaml": "words", "bad/items.yaml": "[1]", ".git/config.json": "{}",
	})
	files["link.yaml"] = &fstest.MapFile{Mode: fs.ModeSymlink, Data: []byte("c/list.json")}
	files["bad/dangling.yaml"] = &fstest.MapFile{Mode: fs.ModeSymlink, Data: []byte("gone")}
	checkRows(t, world{files: files}, []rowsCase{
		{name: "parameters overwrite the file's path", generator: git("files: [{path: 'c/*.yaml'}]"), want: []string{`{"a":{"b":1,"l":["x",true]},"path":{"basename":"EU",` +
			`"basenameNormalized":"eu","filename":"My_Config.yaml","filenameNormalized":"my-config.yaml","path":"c/EU","segments":["c","EU"]}}`}},
		{name: "a prefix spares the file's path", generator: git("files: [{path: 'c/*.yaml'}], pathParamPrefix: p"), print: "{{ .path }} {{ .p.path.path }}", want: []string{"own c/EU"}},
		{name: "a row for each item, once, and not from .git", generator: git("files: [{path: '*.json'}, {path: c/list.json}]"), print: "{{ .id }}", want: []string{"1", "2"}},
		{name: "an earlier exclude wins", generator: git("files: [{path: '*.json', exclude: true}, {path: c}]"), print: "{{ .path.filename }}", want: []string{"My_Config.yaml"}},
		{name: "empty file at the root", generator: git("files: [{path: empty.yaml}]"), print: "{{ .path.path }} {{ .path.filename }}", want: []string{". empty.yaml"}},
		{name: "link", generator: git("files: [{path: link.yaml}]"), print: "{{ .id }}", want: []string{"1", "2"}},
		{name: "legacy", legacy: true, generator: git("files: [{path: 'c/*.yaml'}]"), print: "{{a.b}} {{a.l.1}} {{path}} {{path[1]}} {{path.filename}} {{path.filenameNormalized}}",
			want: []string{"1 true c/EU EU My_Config.yaml my-config.yaml"}},
		{name: "bad syntax", generator: git("files: [{path: c}, {path: bad/syntax.yaml}]"), wantError: []string{"generators[0].git: bad/syntax.yaml:2: invalid YAML"}},
		{name: "text", generator: git("files: [{path: bad/text.yaml}]"), wantError: []string{"bad/text.yaml is neither"}},
		{name: "list of numbers", generator: git("files: [{path: bad/items.yaml}]"), wantError: []string{"bad/items.yaml is neither"}},
		{name: "dangling link", generator: git("files: [{path: bad/dangling.yaml}]"), wantError: []string{"bad/dangling.yaml"}},
		{name: "outside", generator: git("files: [{path: ../x}]"), wantError: []string{"outside the repository"}},
		{name: "magic", generator: git("files: [{path: ':(glob)**'}]"), wantError: []string{"magic"}},
		{name: "missing key names file and item", generator: git("files: [{path: c/list.json}]"), print: "{{ .name }}",
			wantError: []string{`generators[0] (c/list.json[0]): template.spec.row: missing key "name"`, "The row has: id, path."}},
	})
}

func TestFilePatternsAgreeWithGit(t *testing.T) {
	directory := t.TempDir()
	files := repository(map[string]string{
		"c.json": "", "a/c.json": "", "a/b/c.json": "", "a/b/d/c.yaml": "", "ab/c.json": "", "a/.dot/c.json": "", "a/[x].json": "", "a/x.json": "",
	})
	if err := os.CopyFS(directory, files); err != nil {
		t.Fatal(err)
	}
	run := func(arguments ...string) string {
		command := exec.CommandContext(t.Context(), "git", arguments...)
		command.Dir, command.Env = directory, []string{"GIT_CONFIG_NOSYSTEM=1"}
		output, err := command.Output()
		if err != nil {
			t.Fatalf("git %v: %v", arguments, err)
		}
		return string(output)
	}
	run("init")
	run("add", ".")
	for _, pattern := range []string{
		"*", ".", "*.json", "a", "a/", "a*", "a/*", "a/*/", "a/*/c.json", "a/**/c.json", "**/c.json", "a/**", "./a//b/../x.json", "a?c.json",
		"a/[cx].json", "a/[!c].json", "a/[x].json", `a/\[x].json`, "*/b", "c.json", "A/*", "a/b/*.{json,yaml}", "missing/*",
	} {
		want := strings.FieldsFunc(run("ls-files", "-z", "--", pattern), func(c rune) bool { return c == 0 })
		if got, err := findFiles(os.DirFS(directory), []spec.GitPattern{{Path: pattern}}); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s finds %q, %v; git finds %q", pattern, got, err, want)
		}
	}
}

var errUnreadable = errors.New("the submodule cannot be fetched")

type unreadable struct {
	fstest.MapFS
	directory string
}

func (u unreadable) ReadDir(name string) ([]fs.DirEntry, error) {
	if name == u.directory {
		return nil, errUnreadable
	}
	return u.MapFS.ReadDir(name)
}

func TestAnUnreadableDirectoryFailsOnlyPatternsThatReachIt(t *testing.T) {
	env := world{files: unreadable{repository(map[string]string{"apps/a/c.yaml": "", "vendor/b/c.yaml": ""}), "vendor"}}
	for settings, want := range map[string]error{
		"files: [{path: 'apps/*'}]": nil, "directories: [{path: 'apps/*'}, {path: '*'}]": nil,
		"files: [{path: '*.yaml'}]": errUnreadable, "directories: [{path: '*/*'}]": errUnreadable,
	} {
		if _, err := Generate(t.Context(), rowsCase{generator: git(settings)}.set(t), env); !errors.Is(err, want) {
			t.Errorf("%s gives %v, want %v", settings, err, want)
		}
	}
}
