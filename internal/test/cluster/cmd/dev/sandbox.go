package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/program"
)

const sandboxInstructions = `
The sandbox is running. In another terminal:

    cd %s
    . %s/env
    terraform apply      # no init is needed
    kubectl get all --namespace shop

To change the application, edit and commit in git/deploy.git, then plan again.
Pods are simulated. Name an image slow, unpullable, invalid, secretless, crashing or (in a Job) failing to make it so.

Ctrl-C stops the sandbox. Your files and commits stay; the cluster starts empty next time.
`

func runSandbox(ctx context.Context, dir string) error {
	dir, err := sandboxDir(dir)
	if err != nil {
		return err
	}
	w := &workspace{dir: dir}
	if err := os.MkdirAll(w.generated("bin"), 0o700); err != nil {
		return err
	}
	lock := flock.New(w.generated("lock"))
	locked, err := lock.TryLock()
	if err != nil {
		return err
	}
	if !locked {
		return fmt.Errorf("a sandbox is running in %s already; stop it, or set SANDBOX_DIR to another directory", dir)
	}
	defer func() { _ = lock.Unlock() }()

	defer w.stop()
	if err := w.start(ctx); err != nil {
		return err
	}
	if err := w.writeEnvFile(); err != nil {
		return err
	}
	fmt.Printf(sandboxInstructions, shellQuote(dir), generatedDir)
	<-ctx.Done()
	fmt.Println("\nStopping the sandbox")
	return nil
}

func sandboxDir(chosen string) (string, error) {
	// Not every shell expands the tilde in "make sandbox SANDBOX_DIR=~/play".
	if rest, found := strings.CutPrefix(chosen, "~/"); found {
		home, err := os.UserHomeDir()
		return filepath.Join(home, rest), err
	}
	if chosen != "" {
		return filepath.Abs(chosen)
	}
	cache, err := program.CacheDir()
	return filepath.Join(cache, "sandbox"), err
}

// connectionVariables would override the sandbox's kubeconfig, and send an experiment to a real cluster.
const connectionVariables = "KUBE_HOST KUBE_TOKEN KUBE_INSECURE KUBE_USER KUBE_PASSWORD " +
	"KUBE_CLIENT_CERT_DATA KUBE_CLIENT_KEY_DATA KUBE_CLUSTER_CA_CERT_DATA KUBE_CONFIG_PATHS " +
	"KUBE_CTX KUBE_CTX_AUTH_INFO KUBE_CTX_CLUSTER KUBE_PROXY_URL KUBE_TLS_SERVER_NAME"

func (w *workspace) writeEnvFile() error {
	// Links, because a program's own directory may hold others that would shadow the user's.
	bin := w.generated("bin")
	for _, path := range []string{w.terraform, w.kubectl} {
		if filepath.Dir(path) == bin {
			continue // found through this very link, in a shell that sourced the file
		}
		link := filepath.Join(bin, filepath.Base(path))
		if err := os.RemoveAll(link); err != nil {
			return err
		}
		if err := os.Symlink(path, link); err != nil {
			return err
		}
	}
	script := fmt.Appendf(nil, "unset %s\nexport PATH=%s:\"$PATH\"\n", connectionVariables, shellQuote(bin))
	for _, v := range w.environment() {
		script = fmt.Appendf(script, "export %s=%s\n", v.name, shellQuote(v.value))
	}
	return os.WriteFile(w.generated("env"), script, 0o600)
}

func shellQuote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
