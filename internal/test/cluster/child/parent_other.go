//go:build !linux

package child

import "os/exec"

// Only Linux has a parent-death signal. Elsewhere a child still gets the
// terminal's Ctrl-C, since it stays in this process group.
func dieWithParent(*exec.Cmd) {}
