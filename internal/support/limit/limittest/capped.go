// Package limittest runs a test in a process of its own, with little memory and time.
package limittest

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

const inChild = "GITOPS_TEST_CAPPED"

// Capped runs test in a copy of the test's process that has 3 GiB of memory and two
// minutes of CPU time. A limit that does not hold fails it, and spares the machine.
func Capped(t *testing.T, test func(t *testing.T)) {
	t.Helper()
	if detectsRaces {
		t.Skip("the race detector takes more memory and time than the cap allows")
	}
	if os.Getenv(inChild) != "" {
		test(t)
		return
	}
	t.Parallel()
	child := exec.CommandContext(t.Context(), "sh", "-c", `ulimit -d 3145728 && ulimit -t 120 && exec "$@"`, "sh",
		os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), inChild+"=1")
	output, err := child.CombinedOutput()
	t.Logf("%s", output)
	if err != nil || !strings.Contains(string(output), "--- PASS: "+t.Name()) {
		t.Errorf("the capped process has not passed: %v", err)
	}
}

// AliasBomb is YAML whose last key stands for a gigabyte, in few enough nodes to pass the parser's own guard.
func AliasBomb() string {
	return "a: &a " + strings.Repeat("x", 1<<20) + "\nb: [" + strings.Repeat("*a, ", 1000) + "]\n"
}

// Laughs is YAML whose aliases make a billion nodes.
func Laughs() string {
	text := "a: &a x\n"
	previous := "a"
	for _, name := range strings.Fields("b c d e f g h i j") {
		text += name + ": &" + name + " [" + strings.Repeat("*"+previous+", ", 10) + "]\n"
		previous = name
	}
	return text
}
