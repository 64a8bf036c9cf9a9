package main

import (
	"archive/zip"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"text/template"

	"golang.org/x/mod/modfile"
	modzip "golang.org/x/mod/zip"
	"sigs.k8s.io/yaml"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/gitserver"
)

const root = "../../.."

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func equal(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func binaryWith(t *testing.T, r release, content string) string {
	path := filepath.Join(t.TempDir(), r.binaryName())
	check(os.WriteFile(path, []byte(content), 0o600))
	return path
}

func TestVersionFollowsTheTags(t *testing.T) {
	server := must(gitserver.Start(t.TempDir()))
	defer server.Stop()
	repo := must(server.NewRepo("provider"))
	for _, step := range []struct{ tag, want string }{
		{"", "0.1.0"}, {"nightly", "0.1.0"}, {"v0.2.0", "0.2.0"}, {"", "0.2.0"}, {"v1.0.0-rc.1", "1.0.0-rc.1"}, {"", "0.2.0"}, {"v1", "0.2.0"},
	} {
		must(repo.Commit(map[string]string{"unpacked/go.mod": ""}))
		if step.tag != "" {
			must(repo.Git("tag", step.tag))
		}
		equal(t, must(chooseVersion(repo.Dir(), "")), step.want)
	}
	equal(t, must(chooseVersion(filepath.Join(repo.Dir(), "unpacked"), "")), "0.1.0")
	equal(t, must(chooseVersion(repo.Dir(), "v3.0.1")), "3.0.1")
	for _, bad := range []string{"1.2", "latest", "../1.2.3", "1.2.3 -X", "1.2.3+local"} {
		if version, err := chooseVersion(repo.Dir(), bad); err == nil {
			t.Errorf("%q passes as %q", bad, version)
		}
	}
}

func TestPackage(t *testing.T) {
	r, dist := release{"1.2.3", "windows", "arm64"}, t.TempDir()
	read := func(name string) []byte { return must(os.ReadFile(filepath.Join(dist, name))) }
	const prefix = "terraform-provider-gitops_1.2.3_"
	check(r.pack(io.Discard, root, binaryWith(t, r, "program"), dist))
	sums := string(read(prefix + "SHA256SUMS"))
	equal(t, sums, fmt.Sprintf("%x  %[3]swindows_arm64.zip\n%[2]x  %[3]smanifest.json\n",
		sha256.Sum256(read(prefix+"windows_arm64.zip")), sha256.Sum256(must(os.ReadFile(filepath.Join(root, manifestFile)))), prefix))

	zipped := must(zip.OpenReader(filepath.Join(dist, prefix+"windows_arm64.zip")))
	var entries []string
	for _, file := range zipped.File {
		entries = append(entries, file.Mode().String()+" "+file.Name)
	}
	check(zipped.Close())
	equal(t, strings.Join(entries, "; "), "-rw-r--r-- LICENSE; -rwxr-xr-x terraform-provider-gitops_v1.2.3.exe")

	check(r.pack(io.Discard, root, binaryWith(t, r, "program"), dist))
	equal(t, string(read(prefix+"SHA256SUMS")), sums)
	if r.pack(io.Discard, root, "missing", dist) == nil {
		t.Error("a missing binary is packed")
	}
	equal(t, fmt.Sprintf("%x", sha256.Sum256(read(prefix+"windows_arm64.zip"))), sums[:64])
	equal(t, fmt.Sprint(len(must(os.ReadDir(dist)))), "3")
}

func TestInstallReplacesAnEarlierBuildAndSaysSo(t *testing.T) {
	r, plugins := release{"1.2.3", "linux", "amd64"}, t.TempDir()
	for _, build := range []string{"first", "second"} {
		var report strings.Builder
		check(r.install(&report, binaryWith(t, r, build), plugins))
		if strings.Contains(report.String(), ".terraform.lock.hcl") != (build == "second") {
			t.Errorf("the %s install says:\n%s", build, &report)
		}
		for _, host := range []string{"registry.terraform.io", "registry.opentofu.org"} {
			equal(t, string(must(os.ReadFile(filepath.Join(plugins, host, "terraformprovidergitops/gitops/1.2.3/linux_amd64/terraform-provider-gitops_v1.2.3")))), build)
		}
	}
}

// The install tests use this command's package, so they say something of a release only while the two agree.
func TestGoReleaserMakesTheSameFiles(t *testing.T) {
	type named struct {
		Glob     string
		Template string  `json:"name_template"`
		Extra    []named `json:"extra_files"`
	}
	var config struct {
		Project string `json:"project_name"`
		Builds  []struct {
			Binary                     string
			Env, Ldflags, Goos, Goarch []string
		}
		Archives          []named
		Checksum, Release named
	}
	check(yaml.Unmarshal(must(os.ReadFile(filepath.Join(root, ".goreleaser.yml"))), &config))
	r, build := release{"1.2.3", "linux", "arm64"}, config.Builds[0]
	expand := func(text string) string {
		var expanded strings.Builder
		check(must(template.New("").Parse(text)).Execute(&expanded, map[string]string{"ProjectName": config.Project, "Version": r.version, "Os": r.os, "Arch": r.arch}))
		return expanded.String()
	}
	equal(t, expand(build.Binary), r.binaryName())
	equal(t, expand(build.Ldflags[0]), r.ldflags())
	equal(t, expand(config.Archives[0].Template)+".zip", r.archiveName())
	equal(t, expand(config.Checksum.Template), r.sumsName())
	for _, manifest := range []named{config.Checksum.Extra[0], config.Release.Extra[0]} {
		equal(t, manifest.Glob+" "+expand(manifest.Template), manifestFile+" "+r.manifestName())
	}
	equal(t, strings.Join(slices.Concat(build.Env, build.Goos, build.Goarch), " "), "CGO_ENABLED=0 darwin linux windows amd64 arm64")
}

func TestGoInstallAcceptsTheModule(t *testing.T) {
	module := must(modfile.Parse("go.mod", must(os.ReadFile(filepath.Join(root, "go.mod"))), nil))
	if len(module.Replace)+len(module.Exclude) > 0 {
		t.Error("go.mod has a replace or an exclude")
	}
	var files []modzip.File
	err := fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (path == ".git" || path == ".dev"): // neither is published
			return fs.SkipDir
		case !entry.IsDir():
			files = append(files, moduleFile(path))
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	if _, err := modzip.CheckFiles(files); err != nil {
		t.Errorf("the tree cannot be a module's archive: %v", err)
	}
}

// moduleFile is a path from the root.
type moduleFile string

func (f moduleFile) Path() string                 { return string(f) }
func (f moduleFile) Lstat() (fs.FileInfo, error)  { return os.Lstat(filepath.Join(root, f.Path())) }
func (f moduleFile) Open() (io.ReadCloser, error) { return os.Open(filepath.Join(root, f.Path())) }
