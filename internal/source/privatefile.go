package source

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

const privateFilePrefix = cacheName + "-credential-"

// privateFile hands a key or a certificate to a program that reads only from files.
type privateFile struct {
	path  string
	file  *os.File
	named bool
}

func newPrivateFile(content string) (*privateFile, error) {
	file, err := os.CreateTemp("", privateFilePrefix) // mode 0600
	if err != nil {
		return nil, privateFileError(err)
	}
	f := &privateFile{path: file.Name(), file: file, named: true}
	f.dropName()
	if f.named {
		removeAbandonedFiles(os.TempDir())
	}
	if _, err := file.WriteString(content); err != nil {
		f.remove()
		return nil, privateFileError(err)
	}
	return f, nil
}

func privateFileError(err error) error {
	return hint.With(fmt.Errorf("cannot write a temporary file: %w", err),
		"Point TMPDIR at a writable directory: git reads `ssh_private_key`, `known_hosts` and `ca_certificate` from files.")
}

// dropName leaves the file reachable only through /proc, so that the file goes with this process
// even if the process is killed. On a system without /proc, the file keeps its name.
func (f *privateFile) dropName() {
	path := fmt.Sprintf("/proc/%d/fd/%d", os.Getpid(), f.file.Fd())
	throughProc, procErr := os.Stat(path)
	direct, err := f.file.Stat()
	if procErr != nil || err != nil || !os.SameFile(throughProc, direct) {
		return
	}
	if err := os.Remove(f.path); err != nil {
		return
	}
	f.path = path
	f.named = false
}

func (f *privateFile) remove() {
	_ = f.file.Close()
	if f.named {
		_ = os.Remove(f.path)
	}
}

// removeAbandonedFiles clears up after killed runs. A file is read while connecting, so
// one that is an hour old has no reader left.
func removeAbandonedFiles(dir string) {
	removeEntries(dir, func(name string) bool {
		if !strings.HasPrefix(name, privateFilePrefix) {
			return false
		}
		info, err := os.Lstat(filepath.Join(dir, name))
		return err == nil && info.Mode().IsRegular() && time.Since(info.ModTime()) > time.Hour
	})
}
