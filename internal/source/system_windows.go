package source

import (
	"context"
	"io/fs"
	"os/exec"
	"strconv"
	"syscall"
)

// Detach keeps cmd off the console, where it could prompt, and has it killed together
// with its children.
func Detach(cmd *exec.Cmd) {
	const createNoWindow = 0x08000000
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP | createNoWindow}
	cmd.Cancel = func() error {
		kill := exec.CommandContext(context.Background(), "taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid))
		if err := kill.Run(); err == nil {
			return nil
		}
		return cmd.Process.Kill()
	}
}

// isPrivate holds because every Windows user has a temporary directory of their own.
func isPrivate(fs.FileInfo) bool { return true }
