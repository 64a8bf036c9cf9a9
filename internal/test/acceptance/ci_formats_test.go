package acceptance

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"
)

func (p *pipeline) decode(example string, into any) {
	text, err := os.ReadFile(ciExamples + example)
	p.must(err)
	p.must(yaml.Unmarshal(text, into))
}

func gitHubJob(p *pipeline, name string) (job ciJob) {
	var workflow struct {
		Env  map[string]string
		Jobs map[string]struct {
			Steps []struct {
				Run, Uses string
				Env       map[string]string
				With      struct{ Path string }
			}
		}
	}
	p.decode("github/gitops.yml", &workflow)
	kubeconfig, err := os.ReadFile(home.Kubeconfig)
	p.must(err)
	server, repository := filepath.Split(p.repo.HTTPSURL())
	contexts := map[string]string{
		"github.server_url": strings.TrimSuffix(server, "/"), "github.repository": repository, "github.token": gitServer.Password, "github.workspace": p.runner(),
		"github.event.pull_request.head.sha": p.head, "secrets.KUBECONFIG_PLAN": string(kubeconfig), "secrets.KUBECONFIG_APPLY": string(kubeconfig),
	}
	for _, step := range workflow.Jobs[name].Steps {
		if strings.HasPrefix(step.Uses, "actions/upload-artifact@") {
			job.artifacts = strings.Fields(step.With.Path)
		}
		if step.Run == "" || callsForge.MatchString(step.Run) {
			continue
		}
		env := map[string]string{
			"RUNNER_TEMP": p.dir, "GITHUB_STEP_SUMMARY": filepath.Join(p.runner(), "report.md"),
			"GITHUB_EVENT_NAME": map[string]string{"plan": "pull_request", "apply": "push", "drift": "schedule"}[name],
		}
		maps.Copy(env, workflow.Env)
		maps.Copy(env, step.Env)
		for variable, value := range env {
			env[variable] = regexp.MustCompile(`\$\{\{.*?\}\}`).ReplaceAllStringFunc(value, func(expression string) string {
				value, known := contexts[strings.Trim(expression, "${} ")]
				if !known {
					p.t.Fatalf("the test has no value for %s", expression)
				}
				return value
			})
		}
		job.scripts = append(job.scripts, ciScript{step.Run, env})
	}
	return job
}

func gitLabJob(p *pipeline, name string) ciJob {
	var file map[string]json.RawMessage
	var variables map[string]string
	var job struct {
		Script    []string
		Artifacts struct{ Paths []string }
	}
	p.decode("gitlab/gitlab-ci.yml", &file)
	p.must(json.Unmarshal(file["variables"], &variables))
	p.must(json.Unmarshal(file[name], &job))
	env := map[string]string{
		"CI_PROJECT_URL": strings.TrimSuffix(p.repo.HTTPSURL(), ".git"), "CI_JOB_TOKEN": gitServer.Password, "CI_COMMIT_SHA": p.head,
		"CI_PIPELINE_SOURCE": map[string]string{"plan": "merge_request_event", "apply": "push", "drift": "schedule"}[name],
		"KUBECONFIG_PLAN":    home.Kubeconfig, "KUBECONFIG_APPLY": home.Kubeconfig,
	}
	for variable, value := range variables {
		env[variable] = os.Expand(value, func(name string) string { return env[name] })
	}
	// GitLab runs a job's lines in one shell.
	script := strings.Join(slices.DeleteFunc(job.Script, callsForge.MatchString), "\n")
	return ciJob{[]ciScript{{script, env}}, job.Artifacts.Paths}
}

func atlantisJob(p *pipeline, name string) (job ciJob) {
	env := map[string]string{
		"TF_VAR_repo_url": p.repo.HTTPSURL(), "TF_VAR_git_token": gitServer.Password, "KUBECONFIG_PLAN": home.Kubeconfig, "KUBECONFIG_APPLY": home.Kubeconfig,
		"HEAD_COMMIT": p.head, "PLANFILE": filepath.Join(p.runner(), "default.tfplan"), "SHOWFILE": filepath.Join(p.runner(), "default.json"),
	}
	// Its clones last, and so keep the versions of the provider that they have had.
	const old = ".terraform/providers/registry.terraform.io/terraformprovidergitops/gitops/0.0.1/linux_amd64"
	const leftOver = "mkdir -p " + old + " && touch " + old + "/terraform-provider-gitops_v0.0.1\n"
	if name == "drift" {
		script, err := filepath.Abs(ciExamples + "atlantis/drift.sh")
		p.must(err)
		env["SCRIPT"] = script
		return ciJob{scripts: []ciScript{{leftOver + `sh "$SCRIPT"`, env}}}
	}
	var config struct {
		Workflows map[string]map[string]struct{ Steps []json.RawMessage }
	}
	p.decode("atlantis/repos.yaml", &config)
	// Atlantis keeps the directory of the plan for the apply, and this test does not.
	builtIn := map[string]string{"init": "terraform init -input=false", "apply": `terraform init -input=false && terraform apply -input=false "$PLANFILE"`}
	var lines []string
	if name == "plan" {
		// The checkout strategy merge.
		lines = []string{leftOver, "git checkout --quiet main", "git -c user.name=atlantis -c user.email=atlantis@example.com merge --quiet --no-ff --message=merge pull"}
	}
	for _, text := range config.Workflows["gitops"][name].Steps {
		var word string
		var short struct{ Run string }
		var long struct {
			Run, Env struct{ Name, Command string }
		}
		switch {
		case json.Unmarshal(text, &word) == nil && builtIn[word] != "":
			lines = append(lines, builtIn[word])
		case json.Unmarshal(text, &short) == nil && short.Run != "":
			lines = append(lines, "("+short.Run+")")
		case json.Unmarshal(text, &long) != nil:
			p.t.Fatalf("the test cannot run the step %s", text)
		case long.Env.Name != "":
			lines = append(lines, "export "+long.Env.Name+`="$(`+long.Env.Command+`)"`)
		default:
			lines = append(lines, long.Run.Command)
		}
	}
	if job.scripts = []ciScript{{strings.Join(lines, "\n"), env}}; name == "plan" {
		job.artifacts = []string{"default.tfplan"}
	}
	return job
}
