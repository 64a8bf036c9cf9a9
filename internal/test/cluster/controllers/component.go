package controllers

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"time"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/child"
)

var errExited = errors.New("it exited")

// check passes once something is ready. It is called until then.
type check func(context.Context) error

// component is one process, and how to start it again.
type component struct {
	name    Name
	program string
	args    []string
	env     []string
	// ready passes, in order, once the process works.
	ready []check

	process *child.Process
}

func (c *component) running() bool { return c.process != nil && !c.process.Exited() }

func (c *component) kill() {
	if c.process != nil {
		c.process.Kill()
	}
}

// add starts components side by side, and waits until they work.
func (i *installation) add(ctx context.Context, components ...*component) error {
	i.components = append(i.components, components...)
	return i.start(ctx, components...)
}

func (i *installation) start(ctx context.Context, components ...*component) error {
	for _, c := range components {
		if c.running() {
			continue
		}
		if err := i.run(c); err != nil {
			return fmt.Errorf("running %s: %w", c.name, err)
		}
	}
	for _, c := range components {
		for _, ready := range c.ready {
			if err := await(ctx, ready, c.running); err != nil {
				return fmt.Errorf("waiting for %s: %w%s", c.name, err, child.LogTail(i.logPath(c)))
			}
		}
	}
	return nil
}

func (i *installation) run(c *component) error {
	logFile, err := os.OpenFile(i.logPath(c), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer func() { _ = logFile.Close() }()

	command := exec.Command(i.program(c.program), c.args...)
	command.Dir = i.workDir
	command.Env = slices.Concat(i.env, c.env)
	command.Stdout, command.Stderr = logFile, logFile
	c.process, err = child.Start(command)
	return err
}

func (i *installation) logPath(c *component) string { return i.path(string(c.name) + ".log") }

// await polls until ready passes, and gives up as soon as the process behind it is not running.
func await(ctx context.Context, ready check, running func() bool) error {
	ctx, cancel := context.WithTimeout(ctx, child.StartTimeout)
	defer cancel()
	for {
		err := ready(ctx)
		if !running() {
			return errExited
		}
		if err == nil {
			return nil
		}
		select {
		case <-time.After(50 * time.Millisecond):
		case <-ctx.Done():
			return fmt.Errorf("%w (last answer: %w)", ctx.Err(), err)
		}
	}
}
