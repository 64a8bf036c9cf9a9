package testcluster

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"time"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/child"
)

var errPortTaken = errors.New("a port was taken")

// component is one of the cluster's processes.
type component struct {
	name    string
	logPath string
	process *child.Process
}

func (c *Cluster) run(name string, args ...string) error {
	logFile, err := os.Create(c.path(name + ".log"))
	if err != nil {
		return err
	}
	defer func() { _ = logFile.Close() }()

	command := exec.Command(c.programs[name], args...)
	command.Dir = c.dir
	command.Stdout, command.Stderr = logFile, logFile
	// The user's proxies, KUBECONFIG, ETCD_* and KWOK_* must not reach the cluster.
	command.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + c.dir, "KWOK_WORKDIR=" + c.path("kwok")}
	// A control plane this small has a small heap, which it would otherwise collect all the time.
	command.Env = append(command.Env, "GOGC=400", "GOMAXPROCS="+os.Getenv("GOMAXPROCS"))
	if runtime.GOARCH != "amd64" {
		command.Env = append(command.Env, "ETCD_UNSUPPORTED_ARCH="+runtime.GOARCH) // etcd 3.4 insists
	}
	process, err := child.Start(command)
	if err != nil {
		return fmt.Errorf("running %s: %w", name, err)
	}
	c.components = append(c.components, &component{name: name, logPath: logFile.Name(), process: process})
	return nil
}

// await polls check until it passes, and gives up as soon as any component exits.
func (c *Cluster) await(ctx context.Context, what string, check func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, child.StartTimeout)
	defer cancel()
	for {
		attempt, cancelAttempt := context.WithTimeout(ctx, 5*time.Second)
		err := check(attempt)
		cancelAttempt()
		if err := c.checkRunning(); err != nil {
			return err
		}
		if err == nil {
			return nil
		}
		select {
		case <-time.After(50 * time.Millisecond):
		case <-ctx.Done():
			var logs strings.Builder
			for _, running := range c.components {
				logs.WriteString(child.LogTail(running.logPath))
			}
			return fmt.Errorf("waiting for %s: %w (last answer: %w)%s", what, ctx.Err(), err, &logs)
		}
	}
}

func (c *Cluster) checkRunning() error {
	for _, started := range c.components {
		if !started.process.Exited() {
			continue
		}
		tail := child.LogTail(started.logPath)
		if strings.Contains(tail, "address already in use") {
			return fmt.Errorf("%s exited: %w%s", started.name, errPortTaken, tail)
		}
		return fmt.Errorf("%s exited%s", started.name, tail)
	}
	return nil
}
