package acceptance

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	testcluster "github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster"
)

const ciExamples, actionDir = "../../../examples/ci/", "../../../action/"

// pipeline runs the jobs of one of the CI examples, each in a new clone as on a new runner.
type pipeline struct {
	*workspace
	// env is what every runner has, and head the pull request's commit.
	env  map[string]string
	head string
	// artifacts are the files that the plan has left for the apply.
	artifacts map[string]string
}

// ciJob is what a runner does: scripts, in one directory, and then the upload of some files.
type ciJob struct {
	scripts   []ciScript
	artifacts []string
}

type ciScript struct {
	text string
	env  map[string]string
}

func TestGitHubExampleIsValid(t *testing.T) {
	t.Parallel()
	actionlint, err := testcluster.Program(t.Context(), "actionlint")
	if err != nil {
		t.Fatal(err)
	}
	if output, err := exec.Command(actionlint, ciExamples+"github/gitops.yml").CombinedOutput(); err != nil {
		t.Errorf("%v:\n%s", err, output)
	}
}

// The steps that talk to a forge are not run here. TestCIKeepsOneComment has those that comment.
func TestCIExamples(t *testing.T) {
	t.Parallel()
	for name, jobOf := range map[string]func(p *pipeline, job string) ciJob{"GitHub": gitHubJob, "GitLab": gitLabJob, "Atlantis": atlantisJob} {
		t.Run(name, func(t *testing.T) {
			p := newPipeline(parallel(t))
			p.git("checkout", "--quiet", "-b", "pull")
			p.head = p.commit(files{"apps/map.yaml": configMap("settings", "reviewed")})
			p.git("checkout", "--quiet", "main")
			if name == "Atlantis" {
				p.commit(files{"apps/other.yaml": configMap("other", "merged meanwhile")})
				behind := jobOf(p, "plan")
				behind.artifacts = nil
				p.says(p.run(behind, "pull", 1), "The branch is behind its base")
				p.git("reset", "--quiet", "--hard", "HEAD~")
			}
			p.says(p.run(jobOf(p, "plan"), "pull", 0), "1 added, 0 changed, 0 removed", "ConfigMap @NAME@/settings", "+ value: reviewed")
			p.lacks("configmap/settings")

			p.git("merge", "--quiet", "--no-ff", "--message=Merge", "pull")
			if name != "Atlantis" {
				p.commit(files{"apps/map.yaml": configMap("settings", "never planned")})
				p.says(p.run(jobOf(p, "apply"), "main", 1), "What was merged is not what was planned")
				p.git("reset", "--quiet", "--hard", "HEAD~")
			}
			p.run(jobOf(p, "apply"), "main", 0)
			p.equal(p.get("configmap/settings", ".data.value"), "reviewed")

			p.artifacts = nil
			if name == "GitHub" {
				p.says(p.run(jobOf(p, "drift"), "main", 0), "No changes")
			}
			p.patch("configmap/settings", `{"data":{"value":"edited"}}`)
			p.says(p.run(jobOf(p, "drift"), "main", 1), "Drift in the cluster (1)", "- value: edited", "+ value: reviewed")
		})
	}
}

func TestTheActionComparesWithNoCluster(t *testing.T) {
	p := newPipeline(parallel(t))
	p.commit(files{"root.yaml": `{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: root},
  spec: {source: {repoURL: "` + p.repo.HTTPSURL() + `", path: apps}, destination: {name: in-cluster, namespace: shop}}}`})
	p.git("checkout", "--quiet", "-b", "pull")
	p.commit(files{"apps/map.yaml": configMap("settings", "reviewed")})
	with := map[string]any{"command": "diff", "terraform-version": "1.15.5", "arguments": "--repo " + p.repo.HTTPSURL() + "\nroot.yaml"}
	p.says(p.run(actionJob(p, "pull_request", nil, with), "pull", 0), "ConfigMap shop/settings", "+ value: reviewed")
	with["terraform-version"] = "1.15"
	p.says(p.run(actionJob(p, "pull_request", nil, with), "pull", 1), "terraform-version must be exact")
}

func newPipeline(w *workspace) *pipeline {
	var err error
	w.repo, err = gitServer.NewPrivateRepo(w.name + "-private")
	w.must(err)
	config, err := os.ReadFile(ciExamples + "main.tf")
	w.must(err)
	atlantis, err := os.ReadFile(ciExamples + "atlantis/atlantis.yaml")
	w.must(err)
	w.commit(files{
		"atlantis.yaml": string(atlantis),
		"main.tf":       strings.NewReplacer(`= "root"`, `= "@NAME@"`, `"argocd"`, `"@NAME@"`).Replace(string(config)),
		"backend.tf":    "terraform {\n  backend \"local\" { path = \"@DIR@/terraform.tfstate\" }\n}\n",
		"apps/.empty":   "",
	})
	// The examples take the commands from an installed provider, which a development override would not give them.
	const binary = "terraform-provider-gitops"
	mirror := filepath.Join(w.dir, "mirror/registry.terraform.io/terraformprovidergitops/gitops/0.1.0", runtime.GOOS+"_"+runtime.GOARCH)
	w.must(os.MkdirAll(mirror, 0o755))
	w.must(os.Link(providerPath, filepath.Join(mirror, binary+"_v0.1.0")))
	w.write("ci.tfrc", "provider_installation {\n  filesystem_mirror { path = \"@DIR@/mirror\" }\n}\n")
	w.write("ca.pem", gitServer.CACertificate)
	return &pipeline{workspace: w, env: map[string]string{
		"PATH":               filepath.Dir(programs["terraform"]) + string(os.PathListSeparator) + os.Getenv("PATH"),
		"TF_CLI_CONFIG_FILE": filepath.Join(w.dir, "ci.tfrc"), "GIT_SSL_CAINFO": filepath.Join(w.dir, "ca.pem"),
		"TF_VAR_git_username": gitServer.Username,
	}}
}

func (p *pipeline) runner() string { return filepath.Join(p.dir, "runner") }

// run returns what the job has printed, and the reports that it has written.
func (p *pipeline) run(job ciJob, branch string, wantCode int) string {
	p.t.Helper()
	p.must(os.RemoveAll(p.runner()))
	p.git("clone", "--quiet", "--branch", branch, p.repo.Dir(), p.runner())
	for name, content := range p.artifacts {
		p.must(os.MkdirAll(filepath.Dir(filepath.Join(p.runner(), name)), 0o700))
		p.must(os.WriteFile(filepath.Join(p.runner(), name), []byte(content), 0o600))
	}
	log, code := "", 0
	for _, script := range job.scripts {
		command := exec.Command("bash", "-eo", "pipefail", "-c", script.text)
		command.Dir, command.Env = p.runner(), append(os.Environ(), "XDG_CACHE_HOME="+filepath.Join(p.runner(), ".cache"))
		for _, env := range []map[string]string{script.env, p.env} {
			for _, name := range slices.Sorted(maps.Keys(env)) {
				command.Env = append(command.Env, name+"="+env[name])
			}
		}
		command.Env = append(command.Env, "PATH="+cmp.Or(script.env["PATH"], p.env["PATH"]))
		output, _ := command.CombinedOutput()
		if log, code = log+string(output), command.ProcessState.ExitCode(); code != 0 {
			break
		}
	}
	if code != wantCode || len(job.scripts) == 0 {
		p.t.Fatalf("%d scripts exited with %d, not %d:\n%s", len(job.scripts), code, wantCode, log)
	}
	if len(job.artifacts) > 0 {
		p.artifacts = map[string]string{}
	}
	for _, name := range job.artifacts {
		p.artifacts[name] = p.read("runner/" + name)
	}
	report, _ := os.ReadFile(filepath.Join(p.runner(), "report.md"))
	p.neverLeaks(log+string(report), gitServer.Password)
	return fmt.Sprintf("%s\n%s", log, report)
}

var callsForge = regexp.MustCompile(`\b(gh|curl) `)
