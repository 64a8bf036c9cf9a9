package progress

import (
	"errors"
	"fmt"
	"os"
	"syscall"
	"time"
)

// Append adds a line, with the time, to a file that other runs may be adding to.
func Append(path, line string) error {
	// A pipe that nobody reads must not hold up an apply.
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE|syscall.O_NONBLOCK, 0o666)
	if err != nil {
		return err
	}
	_ = file.SetWriteDeadline(time.Now().Add(time.Second))
	_, err = fmt.Fprintf(file, "%s %s\n", time.Now().UTC().Format(time.RFC3339), line)
	return errors.Join(err, file.Close())
}
