// Command dev does the work of the make targets.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	testcluster "github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/browser"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/child"
)

const usage = `usage:
  dev program NAME...        print each program's path, installing it if need be
  dev prerequisites          name what the tests need and cannot install
  dev test PACKAGES FLAG...  run go test on a list of packages, and keep the test binaries
  dev sandbox [DIR]          run a cluster and a git server until Ctrl-C
  dev demo                   narrate an application's life on a throwaway cluster`

func main() {
	ctx, stop := child.UntilInterrupted()
	err := run(ctx, os.Args[1:])
	if err != nil && ctx.Err() != nil {
		err = errors.New("interrupted")
	}
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "dev:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string) error {
	switch {
	case len(args) > 1 && args[0] == "program":
		return printPrograms(ctx, args[1:])
	case len(args) == 1 && args[0] == "prerequisites":
		return checkPrerequisites()
	case len(args) > 1 && args[0] == "test":
		return runTests(ctx, os.Stdout, strings.Fields(args[1]), args[2:])
	case len(args) == 1 && args[0] == "sandbox":
		return runSandbox(ctx, "")
	case len(args) == 2 && args[0] == "sandbox":
		return runSandbox(ctx, args[1])
	case len(args) == 1 && args[0] == "demo":
		return runDemo(ctx)
	default:
		return errors.New(usage)
	}
}

func printPrograms(ctx context.Context, names []string) error {
	for _, name := range names {
		path, err := testcluster.Program(ctx, name)
		if err != nil {
			return err
		}
		fmt.Println(path)
	}
	return nil
}

// checkPrerequisites looks for the programs that only the system's package manager can install.
func checkPrerequisites() error {
	_, missing := browser.Find()
	if _, err := exec.LookPath("ssh"); err != nil {
		noSSH := errors.New("no ssh client was found: install one (on Debian, apt-get install openssh-client)")
		missing = errors.Join(missing, noSSH)
	}
	return missing
}
