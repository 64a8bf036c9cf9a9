package program

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/child"
)

// goTool is a tool of one of this repository's modules, which pins its version.
type goTool struct{ moduleDir, pkg, program, ldflags string }

func (t goTool) String() string { return t.program + " from source (this can take minutes)" }

func (t goTool) key() (string, error) {
	root, err := RepositoryRoot()
	if err != nil {
		return "", err
	}
	requirements, err := os.ReadFile(filepath.Join(root, t.moduleDir, "go.mod"))
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("go-%s-%.6x", t.program, sha256.Sum256(append(requirements, t.ldflags...))), nil
}

func (goTool) usable() bool { return true }

func (t goTool) install(ctx context.Context, dir string) error {
	root, err := RepositoryRoot()
	if err != nil {
		return err
	}
	return GoBuild(ctx, filepath.Join(root, t.moduleDir), filepath.Join(dir, "bin", t.program), "-ldflags="+t.ldflags,
		t.pkg)
}

// goModule is a program under cmd in its makers' module. It is built there,
// because "go install" refuses a module with replace lines, as OpenTofu's has.
type goModule struct{ path, version, program, ldflags string }

func (m goModule) String() string {
	return m.program + " " + m.version + " from source (this can take minutes)"
}

func (m goModule) key() (string, error) { return "go-" + m.program + "-" + m.version, nil }

func (goModule) usable() bool { return true }

func (m goModule) install(ctx context.Context, dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	answer, err := output(goCommand(ctx, dir, "mod", "download", "-json", m.path+"@"+m.version))
	if err != nil {
		return err
	}
	var module struct{ Dir string }
	if err := json.Unmarshal([]byte(answer), &module); err != nil {
		return fmt.Errorf("reading the answer of go mod download: %w", err)
	}
	return GoBuild(ctx, module.Dir, filepath.Join(dir, "bin", m.program),
		"-buildvcs=false", "-ldflags="+m.ldflags, "./cmd/"+m.program)
}

// GoBuild runs "go build" with args in a module, and writes the program to an absolute path.
func GoBuild(ctx context.Context, moduleDir, programPath string, args ...string) error {
	command := goCommand(ctx, moduleDir, append([]string{"build", "-o", programPath}, args...)...)
	if slices.Contains(args, "-race") {
		command.Env = append(command.Env, "CGO_ENABLED=1") // the race detector is a C library
	}
	_, err := output(command)
	return err
}

func goCommand(ctx context.Context, dir string, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, "go", args...)
	command.Dir = dir
	// No C compiler is needed, and the build cache is shared with the make targets.
	command.Env = append(command.Environ(), "CGO_ENABLED=0", "GOWORK=off")
	return command
}

// output returns a command's standard output, or an error with all that it printed.
func output(command *exec.Cmd) (string, error) {
	var stdout, stderr strings.Builder
	command.Stdout, command.Stderr = &stdout, &stderr
	if err := child.Run(command); err != nil {
		return "", fmt.Errorf("%s: %w\n%s%s", command, err, &stdout, &stderr)
	}
	return stdout.String(), nil
}
