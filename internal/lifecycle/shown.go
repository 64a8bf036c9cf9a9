package lifecycle

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
)

// Shown keeps terraform apply from printing each warning of a plan twice. That command plans every resource again
// before it applies it, in a new process of the provider, which nothing tells from the first. So each warning leaves
// an empty file under the name of the command. If that fails, the warning is only repeated.
type Shown struct {
	// dir returns the directory of this command's files, or "" if there is none.
	dir func() string
}

// NewShown returns a Shown that keeps its files under notesDir. command names the running Terraform command as no
// other is named, or returns "" if it cannot. It is called at the first warning.
func NewShown(notesDir string, command func() string) Shown {
	return Shown{dir: sync.OnceValue(func() string {
		name := command()
		if name == "" {
			return ""
		}
		all, own := filepath.Join(notesDir, "warnings"), owner.Hash(name)
		entries, _ := os.ReadDir(all)
		for _, entry := range entries {
			if entry.Name() != own {
				_ = os.RemoveAll(filepath.Join(all, entry.Name()))
			}
		}
		_ = os.MkdirAll(filepath.Join(all, own), 0o755)
		return filepath.Join(all, own)
	})}
}

// Once returns messages without the warnings that this command has given about the same subject before.
func (s Shown) Once(subject string, messages Messages) Messages {
	return slices.DeleteFunc(slices.Clone(messages), func(message Message) bool {
		if message.IsError || s.dir() == "" {
			return false
		}
		path := filepath.Join(s.dir(), owner.Hash(subject+"\n"+message.Summary+"\n"+message.Detail))
		file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600)
		if err == nil {
			_ = file.Close()
		}
		return errors.Is(err, fs.ErrExist)
	})
}
