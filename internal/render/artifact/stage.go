package artifact

import (
	"fmt"
	"path"
)

// stage is an artifact while a generator fills it. It knows its directories, also the empty ones,
// since they decide where a later step puts a file.
type stage struct {
	files Set
	dirs  map[string]bool
}

func newStage() stage { return stage{files: Set{}, dirs: map[string]bool{".": true}} }

// makeDir adds a directory and those above it.
func (s stage) makeDir(dir string) error {
	for ; !s.dirs[dir]; dir = path.Dir(dir) {
		if _, isFile := s.files[dir]; isFile {
			return fmt.Errorf("@artifact/%s is a file, and cannot become a directory", dir)
		}
		s.dirs[dir] = true
	}
	return nil
}

// write adds a file, or replaces it.
func (s stage) write(name string, file File) error {
	if s.dirs[name] {
		return fmt.Errorf("@artifact/%s is a directory, and cannot become a file", name)
	}
	if err := s.makeDir(path.Dir(name)); err != nil {
		return err
	}
	return s.files.Add(".", Set{name: file})
}
