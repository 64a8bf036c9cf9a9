package source

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/limit"
)

// blobReaderIdle is how long git waits for the next read. A Store is never closed, so
// the process has to end by itself.
const blobReaderIdle = 2 * time.Second

// A diff reads most small files several times on each side, and a round trip to git costs more than parsing one.
const (
	largestKeptBlob = 16 << 10
	keptBlobsSize   = 16 << 20
)

// blobReader reads file contents through one git cat-file, started on demand.
type blobReader struct {
	gitDir string

	mu      sync.Mutex
	process *catFile
	idle    *time.Timer
	// kept holds the first small blobs that were read, by their ids.
	kept     map[string]string
	keptSize int
}

func (b *blobReader) read(e *entry) ([]byte, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if content, isKept := b.kept[e.id]; isKept {
		e.size.Store(int64(len(content)))
		return []byte(content), nil
	}
	content, err := b.readFromGit(e)
	hasRoom := len(content) <= largestKeptBlob && b.keptSize < keptBlobsSize
	if err == nil && hasRoom {
		if b.kept == nil {
			b.kept = map[string]string{}
		}
		b.kept[e.id] = string(content)
		b.keptSize += len(e.id) + len(content)
	}
	return content, err
}

// readFromGit is called under the lock.
func (b *blobReader) readFromGit(e *entry) ([]byte, error) {
	if b.process == nil {
		process, err := startCatFile(b.gitDir)
		if err != nil {
			return nil, err
		}
		b.process = process
		b.idle = time.AfterFunc(blobReaderIdle, b.stop)
	}
	content, err := b.process.read(e)
	if errors.Is(err, limit.ErrExceeded) {
		b.stopLocked() // it has begun to send the content
		return nil, err
	}
	if err != nil {
		return nil, &gitError{err: err, stderr: b.stopLocked()}
	}
	b.idle.Reset(blobReaderIdle)
	return content, nil
}

func (b *blobReader) stop() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.stopLocked()
}

func (b *blobReader) stopLocked() (stderr string) {
	process := b.process
	if process == nil {
		return ""
	}
	b.process = nil
	b.idle.Stop()
	process.kill()
	_ = process.cmd.Wait() // it was killed
	return string(process.stderr)
}

type catFile struct {
	cmd      *exec.Cmd
	kill     context.CancelFunc
	requests io.Writer
	replies  *bufio.Reader
	stderr   tail
}

func startCatFile(gitDir string) (*catFile, error) {
	ctx, kill := context.WithCancel(context.Background())
	batch := command{args: []string{"--git-dir=" + gitDir, "cat-file", "--batch"}}
	p := &catFile{cmd: batch.build(ctx), kill: kill}
	if err := p.start(); err != nil {
		kill()
		return nil, fmt.Errorf("cannot start git: %w", err)
	}
	return p, nil
}

func (p *catFile) start() (err error) {
	p.cmd.Stderr = &p.stderr
	if p.requests, err = p.cmd.StdinPipe(); err != nil {
		return err
	}
	stdout, err := p.cmd.StdoutPipe()
	if err != nil {
		return err
	}
	p.replies = bufio.NewReader(stdout)
	return p.cmd.Start()
}

func (p *catFile) read(e *entry) ([]byte, error) {
	if _, err := io.WriteString(p.requests, e.id+"\n"); err != nil {
		return nil, err
	}
	header, err := p.replies.ReadString('\n')
	if err != nil {
		return nil, err
	}
	size, err := strconv.ParseInt(strings.TrimPrefix(strings.TrimSpace(header), e.id+" blob "), 10, 64)
	if err != nil {
		return nil, fmt.Errorf("object %s", strings.TrimSpace(header))
	}
	e.size.Store(size)
	if err := limit.CheckFile(size); err != nil {
		return nil, err
	}
	content := make([]byte, size+1) // a newline follows
	if _, err := io.ReadFull(p.replies, content); err != nil {
		return nil, err
	}
	return content[:size], nil
}
