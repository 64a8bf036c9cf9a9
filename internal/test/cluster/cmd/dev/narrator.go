package main

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/child"
)

// Exit codes, as "terraform plan -detailed-exitcode" uses them.
const (
	succeeded  = 0
	failed     = 1
	hasChanges = 2
)

// narrator shows commands and checks their results. After the first failure it
// does nothing more, so that the demo reads as a script.
type narrator struct {
	ctx context.Context
	*workspace
	colour bool
	// secret must appear in no output.
	secret string
	// htmlReport is the one file that outlives the demo.
	htmlReport string
	err        error
}

func stdoutTakesColour() bool {
	info, err := os.Stdout.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice != 0 && os.Getenv("NO_COLOR") == ""
}

func (n *narrator) print(text string) {
	if n.err == nil {
		fmt.Print(text)
	}
}

func (n *narrator) say(text string) {
	text = "==> " + text
	if n.colour {
		text = "\x1b[1;36m" + text + "\x1b[0m"
	}
	n.print("\n" + text + "\n")
}

// runTerraform shows a Terraform command and returns its output.
func (n *narrator) runTerraform(wantCode int, args ...string) string {
	n.print("\n$ terraform " + strings.Join(args, " ") + "\n")
	quiet := []string{"-input=false", "-compact-warnings"}
	if !n.colour {
		quiet = append(quiet, "-no-color")
	}
	return n.execute(os.Stdout, wantCode, n.terraform, slices.Insert(args, 1, quiet...))
}

// report shows the provider's report command on a saved plan, and returns its output.
func (n *narrator) report(planFile string, args ...string) string {
	const binary = "terraform-provider-gitops"
	args = slices.Concat([]string{"report"}, args, []string{"plan.json"})
	n.print("\n$ terraform show -json " + planFile + " > plan.json\n$ " + binary + " " + strings.Join(args, " ") + "\n")
	plan := n.execute(io.Discard, succeeded, n.terraform, []string{"show", "-json", planFile})
	if n.err == nil {
		n.err = os.WriteFile(filepath.Join(n.dir, "plan.json"), []byte(plan), 0o600)
	}
	if n.colour {
		args = append(args, "--color=always")
	}
	return n.execute(os.Stdout, succeeded, filepath.Join(n.generated("provider"), binary), args)
}

// runKubectl shows a kubectl command in the application's namespace.
func (n *narrator) runKubectl(args ...string) {
	args = append([]string{"-n", namespace}, args...)
	n.print("\n$ kubectl " + strings.Join(args, " ") + "\n")
	n.execute(os.Stdout, succeeded, n.kubectl, args)
}

// expectLive checks, unseen, a JSONPath of objects in the application's namespace. Absent ones give "".
func (n *narrator) expectLive(objects, jsonPath, want string) {
	got := n.execute(io.Discard, succeeded, n.kubectl,
		[]string{"-n", namespace, "get", objects, "--ignore-not-found", "-o", "jsonpath=" + jsonPath})
	if n.err == nil && got != want {
		n.err = fmt.Errorf("%s of %s is %q, not %q", jsonPath, objects, got, want)
	}
}

func (n *narrator) expectMentions(output string, wanted ...string) {
	for _, want := range wanted {
		if n.err == nil && !strings.Contains(output, want) {
			n.err = fmt.Errorf("the output does not mention %q", want)
		}
	}
}

func (n *narrator) expectNoSecret(where, text string) {
	encoded := base64.StdEncoding.EncodeToString([]byte(n.secret))
	if n.err == nil && (strings.Contains(text, n.secret) || strings.Contains(text, encoded)) {
		n.err = fmt.Errorf("the Secret's value is in %s", where)
	}
}

func (n *narrator) read(path string) string {
	if n.err != nil {
		return ""
	}
	content, err := os.ReadFile(path)
	n.err = err
	return string(content)
}

// commitEdit replaces text in a file of the repository.
func (n *narrator) commitEdit(name, before, after string) {
	content := n.read(filepath.Join(n.repo.Dir(), name))
	n.commit(map[string]string{name: strings.ReplaceAll(content, before, after)})
}

// commit writes files to the repository, and shows the commit's diff.
func (n *narrator) commit(files map[string]string) {
	if n.err != nil {
		return
	}
	_, n.err = n.repo.Commit(files)
	if n.err != nil {
		return
	}
	var diff string
	diff, n.err = n.repo.Git("show", "--format=commit %h", "--unified=0")
	n.print("\n$ git show\n" + diff + "\n")
}

func (n *narrator) execute(shown io.Writer, wantCode int, path string, args []string) string {
	if n.err != nil {
		return ""
	}
	var output strings.Builder
	command := exec.CommandContext(n.ctx, path, args...)
	command.Dir, command.Env = n.dir, n.commandEnv()
	command.Stdout, command.Stderr = io.MultiWriter(shown, &output), os.Stderr
	if wantCode == failed {
		// The error is then the result to check.
		command.Stderr = command.Stdout
	}
	// A killed Terraform would leave the provider running.
	command.Cancel = func() error { return command.Process.Signal(os.Interrupt) }
	command.WaitDelay = 15 * time.Second

	err := child.Run(command)
	name := filepath.Base(path) + " " + strings.Join(args, " ")
	_, exited := errors.AsType[*exec.ExitError](err)
	if err != nil && !exited {
		n.err = fmt.Errorf("%s: %w", name, err)
	} else if code := command.ProcessState.ExitCode(); code != wantCode {
		n.err = fmt.Errorf("%s exited with %d, not %d", name, code, wantCode)
	}
	n.expectNoSecret("the output of "+name, output.String())
	return output.String()
}

// commandEnv drops the user's own settings, which could point the demo at a real cluster.
func (n *narrator) commandEnv() []string {
	env := slices.DeleteFunc(os.Environ(), func(setting string) bool {
		return strings.HasPrefix(setting, "KUBE") || strings.HasPrefix(setting, "TF_")
	})
	for _, v := range n.environment() {
		env = append(env, v.name+"="+v.value)
	}
	return append(env, "TF_IN_AUTOMATION=1", "CHECKPOINT_DISABLE=1")
}
