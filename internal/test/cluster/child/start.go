package child

import (
	"fmt"
	"os"
	"strings"
	"time"
)

// StartTimeout ends a wait for a process whose context has no deadline. It allows for a very busy machine.
const StartTimeout = 3 * time.Minute

const logTailLines = 15

// LogTail returns the end of a process's log, to be added to an error.
func LogTail(path string) string {
	content, err := os.ReadFile(path)
	if err != nil {
		return "\n" + err.Error()
	}
	lines := strings.Split(strings.TrimSpace(string(content)), "\n")
	return fmt.Sprintf("\n--- end of %s\n%s", path, strings.Join(lines[max(0, len(lines)-logTailLines):], "\n"))
}
