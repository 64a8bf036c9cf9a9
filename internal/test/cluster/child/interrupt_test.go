package child

import (
	"os"
	"testing"
	"time"
)

func TestABrokenPipeIsNoInterrupt(t *testing.T) {
	ctx, stop := UntilInterrupted()
	defer stop()
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = writer.Close() }()
	_ = reader.Close()
	if _, err := writer.WriteString("unread"); err == nil {
		t.Fatal("the pipe is not broken")
	}
	select {
	case <-ctx.Done():
		t.Error("the context has ended")
	case <-time.After(200 * time.Millisecond):
	}
}
