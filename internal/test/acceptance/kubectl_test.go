package acceptance

import (
	"os/exec"
	"path/filepath"
	"strings"
)

// The real kubectl makes the edits whose field managers and requests matter, such as apply, set image and
// rollout undo. Each start costs a tenth of a CPU second, so everything else goes through live_test.go.

func (w *workspace) kubectlCommand(args ...string) *exec.Cmd {
	// One cache of discovery serves all tests of a cluster. kubectl refreshes it when a kind is missing.
	cache := filepath.Join(filepath.Dir(w.cluster.Kubeconfig), "kubectl")
	all := []string{"--kubeconfig", w.cluster.Kubeconfig, "--cache-dir", cache, "--namespace", w.name}
	for _, arg := range args {
		all = append(all, w.expand(arg))
	}
	return exec.Command(programs["kubectl"], all...)
}

// untilRefused repeats a command until a policy that was just made is in force.
func (w *workspace) untilRefused(command string) {
	w.t.Helper()
	w.waitUntil("kubectl "+command+" is refused", func() bool {
		return w.kubectlCommand(strings.Fields(command)...).Run() != nil
	})
}

func (w *workspace) kubectlWith(input string, args ...string) string {
	w.t.Helper()
	command := w.kubectlCommand(args...)
	var complaints strings.Builder
	command.Stdin = strings.NewReader(w.expand(input))
	command.Stderr = &complaints
	output, err := command.Output()
	if err != nil {
		w.t.Fatalf("kubectl %s: %v\n%s", strings.Join(args, " "), err, &complaints)
	}
	return strings.TrimSpace(string(output))
}

// kubectl runs in the workspace's namespace. Its first argument is split at spaces.
func (w *workspace) kubectl(command string, args ...string) string {
	w.t.Helper()
	return w.kubectlWith("", append(strings.Fields(command), args...)...)
}
