package lifecycle

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/compact"
)

// subject is the resource that a note is about. Its id is not enough: all configurations of the provider share one
// directory, and each of their clusters may have an application of that id.
type subject struct {
	id   string
	home record.Home
}

// homeForNotes returns the cluster that the provider reaches, or the zero value, which stands for any.
func (s *shared) homeForNotes(ctx context.Context) record.Home {
	if s.options.NotesDir == "" || s.options.lacksConnection() {
		return record.Home{}
	}
	// Whatever needs the cluster reports its error.
	home, _ := s.engine.Home(ctx)
	return home
}

func (s *shared) subjectOf(ctx context.Context, id string) subject {
	return subject{id: id, home: s.homeForNotes(ctx)}
}

func (i Instance) subject() subject { return subject{id: i.ID, home: i.State.Memory.Home} }

// noteFiles are what plans leave for their applies, on one topic. Errors are dropped, and read as a missing note.
type noteFiles[T any] struct{ dir, topic string }

// clusterPrefix starts the name of a file, whose rest is the identity of a cluster and may be empty.
const clusterPrefix = "cluster-"

func (n noteFiles[T]) dirOf(id string) string { return filepath.Join(n.dir, n.topic, owner.Hash(id)) }

// paths returns the files of an id, but for those of what is known to be another cluster.
func (n noteFiles[T]) paths(of subject) (paths []string) {
	if n.dir == "" {
		return nil
	}
	files, _ := os.ReadDir(n.dirOf(of.id))
	for _, file := range files {
		noted := record.Home{Identity: types.UID(strings.TrimPrefix(file.Name(), clusterPrefix))}
		if !noted.Differs(of.home) {
			paths = append(paths, filepath.Join(n.dirOf(of.id), file.Name()))
		}
	}
	return paths
}

func (n noteFiles[T]) write(of subject, note T) {
	packed, err := compact.Marshal(note)
	if n.dir == "" || err != nil {
		return
	}
	n.remove(of)
	_ = os.MkdirAll(n.dirOf(of.id), 0o755)
	_ = os.WriteFile(filepath.Join(n.dirOf(of.id), filepath.Base(clusterPrefix+string(of.home.Identity))), packed, 0o600)
}

func (n noteFiles[T]) read(of subject) (note T, found bool) {
	for _, path := range n.paths(of) {
		packed, _ := os.ReadFile(path)
		if stored, err := compact.Unmarshal[T](packed); len(packed) > 0 && err == nil {
			return stored, true
		}
	}
	return note, false
}

func (n noteFiles[T]) remove(of subject) {
	for _, path := range n.paths(of) {
		_ = os.Remove(path)
	}
}
