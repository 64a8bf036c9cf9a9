// Package child runs programs that must not outlive this process.
package child

import (
	"os/exec"
	"runtime"
)

// Process is a started program.
type Process struct {
	command *exec.Cmd
	exited  chan struct{}
	err     error
}

// Start starts a command. On Linux the kernel kills it when this process dies, even by SIGKILL.
func Start(command *exec.Cmd) (*Process, error) {
	dieWithParent(command)
	p := &Process{command: command, exited: make(chan struct{})}
	started := make(chan error)
	go func() {
		// To the kernel the parent is the thread that forked, and Go ends a thread
		// when a goroutine exits while locked to it. Holding it keeps others off.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := command.Start()
		started <- err
		if err == nil {
			p.err = command.Wait()
			close(p.exited)
		}
	}()
	if err := <-started; err != nil {
		return nil, err
	}
	return p, nil
}

// Run is like Start, and waits for the command to exit.
func Run(command *exec.Cmd) error {
	p, err := Start(command)
	if err != nil {
		return err
	}
	<-p.exited
	return p.err
}

// Exited reports whether the process has ended.
func (p *Process) Exited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// Kill ends the process, if it still runs, and waits until it is gone.
func (p *Process) Kill() {
	_ = p.command.Process.Kill()
	<-p.exited
}
