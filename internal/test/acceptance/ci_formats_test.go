package acceptance

import (
	"encoding/json"
	"fmt"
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

// gitHubStep is a step of a workflow or of the action.
type gitHubStep struct {
	Run, Uses string
	Env       map[string]string
	With      map[string]any
}

func gitHubJob(p *pipeline, name string) ciJob {
	var workflow struct {
		Env  map[string]string
		Jobs map[string]struct{ Steps []gitHubStep }
	}
	p.decode("github/gitops.yml", &workflow)
	steps := workflow.Jobs[name].Steps
	use := steps[len(steps)-1]
	p.says(use.Uses, "terraform-provider-gitops/action@")
	maps.Copy(workflow.Env, use.Env)
	event := map[string]string{"plan": "pull_request", "apply": "push", "drift": "schedule"}[name]
	return actionJob(p, event, workflow.Env, use.With)
}

// actionJob runs the action's scripts as a workflow with these variables and inputs would.
func actionJob(p *pipeline, event string, variables map[string]string, with map[string]any) (job ciJob) {
	var action struct {
		Inputs map[string]struct{ Default string }
		Runs   struct{ Steps []gitHubStep }
	}
	p.decode("../../action/action.yml", &action)
	kubeconfig, err := os.ReadFile(home.Kubeconfig)
	p.must(err)
	path, err := filepath.Abs(actionDir)
	p.must(err)
	server, repository := filepath.Split(p.repo.HTTPSURL())
	contexts := map[string]string{
		"github.server_url": strings.TrimSuffix(server, "/"), "github.repository": repository, "github.token": gitServer.Password,
		"github.event.pull_request.head.sha": p.head, "github.event.pull_request.base.sha": "origin/main",
		"secrets.KUBECONFIG_PLAN": string(kubeconfig), "secrets.KUBECONFIG_APPLY": string(kubeconfig),
		"runner.temp": p.runner(), "env.TERRAFORM_VERSION": variables["TERRAFORM_VERSION"],
	}
	expand := func(text string) string {
		return regexp.MustCompile(`\$\{\{.*?\}\}`).ReplaceAllStringFunc(text, func(expression string) string {
			value, known := contexts[strings.Trim(expression, "${} ")]
			if !known {
				p.t.Fatalf("the test has no value for %s", expression)
			}
			return value
		})
	}
	for name, input := range action.Inputs {
		contexts["inputs."+name] = expand(input.Default)
	}
	for name, value := range with {
		if _, isInput := action.Inputs[name]; !isInput {
			p.t.Fatalf("the action has no input %s", name)
		}
		contexts["inputs."+name] = expand(fmt.Sprint(value))
	}
	for _, step := range action.Runs.Steps {
		if strings.HasPrefix(step.Uses, "actions/upload-artifact@") && with["command"] == "plan" {
			job.artifacts = strings.Fields(strings.ReplaceAll(expand(fmt.Sprint(step.With["path"])), p.runner(), "."))
		}
		if !strings.Contains(step.Run, "run.sh") {
			continue
		}
		env := map[string]string{
			"GITHUB_STEP_SUMMARY": filepath.Join(p.runner(), "report.md"), "GITHUB_PATH": filepath.Join(p.runner(), "path"),
			"GITHUB_EVENT_NAME": event, "GITHUB_ACTION_PATH": path,
		}
		for _, stated := range []map[string]string{variables, step.Env} {
			for variable, value := range stated {
				env[variable] = expand(value)
			}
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
		"CI_PROJECT_DIR":     p.runner(),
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
	// The server's own terraform is not the project's, and must not run.
	var projects struct {
		Projects []struct {
			Version string `json:"terraform_version"`
		}
	}
	p.decode("atlantis/atlantis.yaml", &projects)
	env["ATLANTIS_TERRAFORM_VERSION"] = strings.TrimPrefix(projects.Projects[0].Version, "v")
	own, bin := "terraform"+env["ATLANTIS_TERRAFORM_VERSION"], filepath.Join(p.dir, "bin")
	p.must(os.RemoveAll(bin))
	p.must(os.Mkdir(bin, 0o755))
	p.must(os.Symlink(programs["terraform"], filepath.Join(bin, own)))
	p.must(os.WriteFile(filepath.Join(bin, "terraform"), []byte("#!/bin/sh\necho another version\nexit 9\n"), 0o755))
	env["PATH"] = bin + string(os.PathListSeparator) + p.env["PATH"]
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
	builtIn := map[string]string{"init": own + " init -input=false", "apply": own + " init -input=false && " + own + ` apply -input=false "$PLANFILE"`}
	var lines []string
	if name == "plan" {
		// The checkout strategy merge.
		lines = []string{leftOver, "git checkout --quiet main", "git -c user.name=atlantis -c user.email=atlantis@example.com merge --quiet --no-ff --message=merge pull"}
	}
	for _, text := range config.Workflows["gitops"][name].Steps {
		var word string
		var short struct{ Run string }
		var long struct {
			Env struct{ Name, Command string }
		}
		switch {
		case json.Unmarshal(text, &word) == nil && builtIn[word] != "":
			lines = append(lines, builtIn[word])
		case json.Unmarshal(text, &short) == nil && short.Run != "":
			lines = append(lines, "("+short.Run+")")
		case json.Unmarshal(text, &long) != nil || long.Env.Name == "":
			p.t.Fatalf("the test cannot run the step %s", text)
		default:
			lines = append(lines, "export "+long.Env.Name+`="$(`+long.Env.Command+`)"`)
		}
	}
	if job.scripts = []ciScript{{strings.Join(lines, "\n"), env}}; name == "plan" {
		job.artifacts = []string{"default.tfplan"}
	}
	return job
}
