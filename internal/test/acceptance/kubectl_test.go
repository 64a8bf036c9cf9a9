package acceptance

import (
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

func (w *workspace) kubectlCommand(args ...string) *exec.Cmd {
	all := []string{"--kubeconfig", w.cluster.Kubeconfig, "--cache-dir", filepath.Join(w.dir, "kubectl"), "--namespace", w.name}
	for _, arg := range args {
		all = append(all, w.expand(arg))
	}
	return exec.Command(programs["kubectl"], all...)
}

// untilRefused repeats a command until a policy that was just made is in force.
func (w *workspace) untilRefused(command string) {
	w.t.Helper()
	for deadline := time.Now().Add(time.Minute); w.kubectlCommand(strings.Fields(command)...).Run() == nil; {
		if time.Now().After(deadline) {
			w.t.Fatalf("kubectl %s is never refused", command)
		}
	}
}

func (w *workspace) kubectlWith(input string, args ...string) string {
	w.t.Helper()
	command := w.kubectlCommand(args...)
	var complaints strings.Builder
	command.Stdin, command.Stderr = strings.NewReader(w.expand(input)), &complaints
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

// await is kubectl wait, whose own thirty seconds are too few on a busy machine.
func (w *workspace) await(args string) {
	w.t.Helper()
	w.kubectl("wait --timeout=2m " + args)
}

// get returns a field of an object such as deployment/web.
func (w *workspace) get(object, jsonPath string) string {
	w.t.Helper()
	return w.kubectl("get "+object, "--output=jsonpath={"+jsonPath+"}")
}

func (w *workspace) uid(object string) string {
	w.t.Helper()
	return w.get(object, ".metadata.uid")
}

// has fails unless all the objects exist and none is being deleted.
func (w *workspace) has(objects ...string) {
	w.t.Helper()
	for _, object := range objects {
		if w.get(object, ".metadata.deletionTimestamp") != "" {
			w.t.Fatalf("%s is being deleted", object)
		}
	}
}

func (w *workspace) lacks(objects ...string) {
	w.t.Helper()
	for _, object := range objects {
		if found := w.kubectl("get --ignore-not-found --output=name " + object); found != "" {
			w.t.Fatalf("%s exists", found)
		}
	}
}

const (
	theRecord = "secret/gitops.@NAME@ --namespace=gitops-system"
	image     = ".spec.template.spec.containers[0].image"
)
