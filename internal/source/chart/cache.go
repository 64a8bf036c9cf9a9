package chart

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source/internal/memo"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

const (
	digestPrefix = "sha256:"
	// abandonedAfter is far longer than writing one file takes.
	abandonedAfter = time.Hour
)

var validDigest = regexp.MustCompile(`^sha256:[0-9a-f]{64}$`)

func digestOf(content []byte) string {
	return fmt.Sprintf("%s%x", digestPrefix, sha256.Sum256(content))
}

// cache keeps content under its digest. It needs no lock between runs: a file arrives whole,
// by rename, all writers of a name write the same, and every read is verified.
type cache struct {
	configured string
	downloads  memo.Table[string, memo.Gate]
}

// get returns the content with a digest. What download returns is kept under its own digest, and a caller that
// needs that to be the same has download verify it.
func (c *cache) get(ctx context.Context, digest string, download func() ([]byte, error)) ([]byte, error) {
	if !validDigest.MatchString(digest) {
		return nil, hint.With(fmt.Errorf("%q is not a SHA-256 digest", digest), "Plan again.")
	}
	gate := c.downloads.Of(digest)
	if err := gate.Enter(ctx); err != nil {
		return nil, err
	}
	defer gate.Leave()

	path, err := c.path(digest)
	if err != nil {
		return nil, source.CacheError(err)
	}
	content, err := os.ReadFile(path)
	if err == nil && digestOf(content) == digest {
		source.MarkUsed(path)
		return content, nil
	}
	if !errors.Is(err, os.ErrNotExist) {
		_ = os.RemoveAll(path) // if this fails, so does the write that follows
	}
	if content, err = download(); err != nil {
		return nil, err
	}
	if err := c.put(content); err != nil {
		return nil, err
	}
	return content, nil
}

func (c *cache) put(content []byte) error {
	path, err := c.path(digestOf(content))
	if err == nil {
		err = writeWhole(path, content)
	}
	if err != nil {
		return source.CacheError(err)
	}
	if root, err := source.CacheRoot(c.configured); err == nil {
		source.TrimCache(root)
	}
	return nil
}

func (c *cache) path(digest string) (string, error) {
	root, err := source.CacheRoot(c.configured)
	return filepath.Join(root, source.ChartsDir, strings.TrimPrefix(digest, digestPrefix)), err
}

func writeWhole(path string, content []byte) error {
	incoming := filepath.Join(filepath.Dir(path), "..", "incoming")
	for _, dir := range []string{filepath.Dir(path), incoming} {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return err
		}
	}
	removeAbandoned(incoming)
	file, err := os.CreateTemp(incoming, "")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(file.Name()) }()
	_, err = file.Write(content)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	if err := os.Rename(file.Name(), path); err != nil {
		// Windows cannot replace a file that another run has put there and is reading.
		if info, statErr := os.Stat(path); statErr != nil || !info.Mode().IsRegular() {
			return err
		}
	}
	return nil
}

// removeAbandoned clears up after killed runs.
func removeAbandoned(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > abandonedAfter {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}
