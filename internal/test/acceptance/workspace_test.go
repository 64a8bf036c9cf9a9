package acceptance

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	testcluster "github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/gitserver"
)

// reporter is the part of testing.T that property tests have too.
type reporter interface {
	Helper()
	Errorf(format string, args ...any)
	Fatalf(format string, args ...any)
	Cleanup(func())
}

// workspace is a Terraform working directory with a repository and a name of its own.
// In configurations, files and expected texts, @NAME@ stands for that name, which is
// also the namespace, @REPO@ for the repository's URL and @DIR@ for the directory.
type workspace struct {
	t    reporter
	name string
	dir  string
	repo *gitserver.Repo
	// isRemote makes @REPO@ an HTTPS URL, and not a file URL. Git takes several times the CPU time over HTTPS,
	// so only tests of what a server sees, or of what a real controller fetches, set it.
	isRemote bool
	// looksRemote makes @REPO@ an HTTPS URL that git reads from disk, for the stand-ins of controllers.
	looksRemote bool

	program string
	env     []string
	// startsProvider has Terraform start the provider, where the tests would attach one.
	startsProvider bool
	providers      *idleProviders
	// cluster is where kubectl and the references to objects go.
	cluster *testcluster.Cluster
	// connection and provider are the kubernetes attribute and any further ones.
	connection, provider string
}

var workspaces atomic.Int32

// parallel starts a test that runs beside the others.
func parallel(t *testing.T) *workspace {
	t.Helper()
	t.Parallel()
	return newWorkspace(t, t.TempDir())
}

func newWorkspace(t reporter, dir string) *workspace {
	t.Helper()
	w := &workspace{
		t: t, name: fmt.Sprintf("app%03d", workspaces.Add(1)), dir: dir, program: "terraform", cluster: home,
		connection: fmt.Sprintf("{ config_path = %q }", home.Kubeconfig), providers: &idleProviders{},
	}
	t.Cleanup(w.providers.stop)
	var err error
	w.repo, err = gitServer.NewRepo(w.name)
	w.must(err)
	t.Cleanup(w.deleteRecord)
	return w
}

// sibling returns another state that works on the same name and repository.
func (w *workspace) sibling() *workspace {
	other := *w
	var err error
	other.dir, err = os.MkdirTemp(w.dir, "sibling")
	w.must(err)
	return &other
}

// on returns the workspace with kubectl and its references pointed at another cluster.
func (w *workspace) on(cluster *testcluster.Cluster) *workspace {
	other := *w
	other.cluster = cluster
	return &other
}

func (w *workspace) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatalf("%v", err)
	}
}

func (w *workspace) repoURL() string {
	switch {
	case w.isRemote:
		return w.repo.HTTPSURL()
	case w.looksRemote:
		return w.repo.ShortcutURL()
	}
	return w.repo.FileURL()
}

func (w *workspace) expand(text string) string {
	return strings.NewReplacer("@NAME@", w.name, "@REPO@", w.repoURL(), "@DIR@", filepath.ToSlash(w.dir)).Replace(text)
}

type files map[string]string

func (w *workspace) commit(written files, removed ...string) string {
	w.t.Helper()
	expanded := files{}
	for name, content := range written {
		expanded[name] = w.expand(content)
	}
	commit, err := w.repo.Commit(expanded, removed...)
	w.must(err)
	return commit
}

func (w *workspace) git(args ...string) string {
	w.t.Helper()
	output, err := w.repo.Git(args...)
	w.must(err)
	return output
}

func (w *workspace) write(name, content string) {
	w.t.Helper()
	path := filepath.Join(w.dir, name)
	w.must(os.MkdirAll(filepath.Dir(path), 0o755))
	w.must(os.WriteFile(path, []byte(w.expand(content)), 0o644))
}

func (w *workspace) read(name string) string {
	w.t.Helper()
	content, err := os.ReadFile(filepath.Join(w.dir, name))
	w.must(err)
	return string(content)
}

const requiredProviders = `terraform {
  required_providers {
    gitops = { source = "terraformprovidergitops/gitops" }
  }
}
`

// gitHost is the URL that covers all repositories of the git server.
func (w *workspace) gitHost() string { return strings.TrimSuffix(w.repo.HTTPSURL(), w.name+".git") }

// withProvider returns resources after the provider's block.
func (w *workspace) withProvider(resources string) string {
	repositories := fmt.Sprintf("repositories = [{ url = %q, ca_certificate = %q }]", w.gitHost(), gitServer.CACertificate)
	if strings.Contains(w.provider, "repositories") {
		repositories = ""
	}
	return w.expand(fmt.Sprintf("provider \"gitops\" {\nkubernetes = %s\ncache_dir = \"@DIR@/cache\"\n%s\n%s\n}\n%s\n", w.connection, repositories, w.provider, resources))
}

func (w *workspace) configure(resources string) {
	w.t.Helper()
	w.write("main.tf", requiredProviders+w.withProvider(resources))
}

// application is the usual resource: the directory app of the workspace's repository.
func application(more ...string) string {
	return withSources(`[{ repo_url = "@REPO@", path = "app", target_revision = "main" }]`, more...)
}

func withSources(sources string, more ...string) string {
	return fmt.Sprintf(`resource "gitops_application" "test" {
  name        = "@NAME@"
  destination = { namespace = "@NAME@" }
  sources     = %s
  %s
}
`, sources, strings.Join(more, "\n"))
}

// deploy commits objects as app/objects.yaml and applies the usual resource.
func (w *workspace) deploy(objects string, more ...string) string {
	w.t.Helper()
	w.commit(files{"app/objects.yaml": objects})
	w.configure(application(more...))
	return w.apply()
}

func (w *workspace) command(args ...string) *exec.Cmd {
	command := exec.Command(programs[w.program], args...)
	command.Dir = w.dir
	command.Env = append(os.Environ(), w.env...)
	return command
}

func (w *workspace) try(args ...string) (output string, code int) {
	w.t.Helper()
	command := w.command(args...)
	detach := w.attach(command)
	defer func() { output += detach() }()
	text, err := command.CombinedOutput()
	var exit *exec.ExitError
	if errors.As(err, &exit) {
		return string(text), exit.ExitCode()
	}
	w.must(err)
	return string(text), 0
}

func (w *workspace) terraform(args ...string) string {
	w.t.Helper()
	output, code := w.try(args...)
	if code != 0 {
		// The error comes first, since a CI log may be cut in the middle of a long plan.
		before, failure, _ := strings.Cut(output, "\nError: ")
		w.t.Fatalf("terraform %s failed: %s\nIt printed before that:\n%s", strings.Join(args, " "), failure, before)
	}
	return output
}

// fails runs a command that must fail with one error, which must have all the texts.
func (w *workspace) fails(command string, texts ...string) string {
	w.t.Helper()
	output, code := w.try(strings.Fields(command)...)
	if errs := strings.Count("\n"+output, "\nError: "); code != 1 || errs != 1 {
		w.t.Fatalf("terraform %s gave code %d and %d errors, want 1 and 1:\n%s", command, code, errs, output)
	}
	w.says(output[strings.Index("\n"+output, "\nError: "):], texts...)
	return output
}

const (
	applyNow   = "apply -auto-approve"
	destroyNow = "destroy -auto-approve"
)

func (w *workspace) apply(args ...string) string {
	w.t.Helper()
	return w.terraform(append(strings.Fields(applyNow), args...)...)
}

func (w *workspace) destroy(args ...string) string {
	w.t.Helper()
	return w.terraform(append(strings.Fields(destroyNow), args...)...)
}

// extendDeleteTimeout replaces a timeout that was meant to run out. A destroy takes its timeout from state, and
// one that is to succeed waits for the garbage collector, which pauses whenever another test's CRD comes or goes.
func (w *workspace) extendDeleteTimeout(short string) {
	w.t.Helper()
	state := w.read("terraform.tfstate")
	stored := fmt.Sprintf(`"delete": %q`, short)
	w.says(state, stored)
	w.write("terraform.tfstate", strings.ReplaceAll(state, stored, `"delete": "5m"`))
}

// planIsEmpty fails unless the next plan has no changes.
func (w *workspace) planIsEmpty(args ...string) string {
	w.t.Helper()
	output, code := w.try(append([]string{"plan", "-detailed-exitcode"}, args...)...)
	if code != 0 {
		w.t.Fatalf("the plan is not empty:\n%s", output)
	}
	return output
}

// exports are the computed attributes of a resource.
type exports struct {
	ID        string            `json:"id"`
	Rendered  map[string]string `json:"rendered"`
	Revisions map[string]string `json:"revisions"`
	Status    string            `json:"status"`
	Drift     []string          `json:"drift"`
	Health    string            `json:"health"`
}

func (e exports) keys() string { return strings.Join(slices.Sorted(maps.Keys(e.Rendered)), "; ") }

// state returns the resource named test, or zero exports if there is none.
func (w *workspace) state() exports {
	w.t.Helper()
	var state struct {
		Resources []struct {
			Mode, Name string
			Instances  []struct{ Attributes json.RawMessage }
		}
	}
	var found exports
	text, _ := os.ReadFile(filepath.Join(w.dir, "terraform.tfstate"))
	if len(text) > 0 {
		w.must(json.Unmarshal(text, &state))
	}
	for _, resource := range state.Resources {
		if resource.Mode == "managed" && resource.Name == "test" && len(resource.Instances) > 0 {
			w.must(json.Unmarshal(resource.Instances[0].Attributes, &found))
		}
	}
	return found
}

// savedPlan is a plan file, and what it says of the resource named test.
type savedPlan struct {
	output, json  string
	actions       string
	before, after exports
}

const planFile = "saved.tfplan"

// savePlan writes the plan file, and returns what Terraform has printed.
func (w *workspace) savePlan(args ...string) string {
	w.t.Helper()
	return w.terraform(append([]string{"plan", "-out", planFile}, args...)...)
}

// plan is savePlan and a second command, which reads the file.
func (w *workspace) plan(args ...string) savedPlan {
	w.t.Helper()
	plan := savedPlan{output: w.savePlan(args...)}
	text := w.planJSON()
	var shown struct {
		Changes []struct {
			Name   string
			Change struct {
				Actions       []string
				Before, After json.RawMessage
			}
		} `json:"resource_changes"`
	}
	w.must(json.NewDecoder(bytes.NewReader(text)).Decode(&shown))
	plan.json = string(text)
	for _, resource := range shown.Changes {
		if resource.Name == "test" {
			plan.actions = strings.Join(resource.Change.Actions, ",")
			w.must(json.Unmarshal(resource.Change.Before, &plan.before))
			w.must(json.Unmarshal(resource.Change.After, &plan.after))
		}
	}
	return plan
}

func (w *workspace) planJSON() []byte {
	w.t.Helper()
	command := w.command("show", "-json", planFile)
	detach := w.attach(command)
	text, err := command.Output()
	stderr := detach()
	if err != nil {
		w.t.Fatalf("%s show failed: %v\n%s", w.program, err, stderr)
	}
	return text
}

func (w *workspace) applyPlan() string {
	w.t.Helper()
	return w.terraform("apply", planFile)
}

// changed lists the keys of rendered that the plan adds (+), changes (~) and removes (-).
func (p savedPlan) changed() string {
	var lines []string
	for _, key := range slices.Sorted(maps.Keys(p.after.Rendered)) {
		if before, existed := p.before.Rendered[key]; !existed {
			lines = append(lines, "+"+key)
		} else if before != p.after.Rendered[key] {
			lines = append(lines, "~"+key)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(p.before.Rendered)) {
		if _, stays := p.after.Rendered[key]; !stays {
			lines = append(lines, "-"+key)
		}
	}
	return strings.Join(lines, "; ")
}

func (p savedPlan) drift() string { return strings.Join(p.before.Drift, "; ") }
