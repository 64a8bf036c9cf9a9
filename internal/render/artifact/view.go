package artifact

import (
	"io/fs"
	"maps"
	"path"
	"slices"
	"sync"
)

// View is a repository as Flux's artifact of it would be. Unlike a Set it lists nothing ahead, and so
// fetches only the submodules that are read.
type View struct {
	files fs.FS
	// rules may be nil, and then only symbolic links are left out.
	rules *Rules

	lock   sync.Mutex
	hidden map[string]bool
}

// NewView returns a view of files under some rules, which may be nil.
func NewView(files fs.FS, rules *Rules) *View {
	return &View{files: files, rules: rules, hidden: map[string]bool{}}
}

// Hidden returns the paths that were asked for or listed, and that the view has left out.
func (v *View) Hidden() []string {
	v.lock.Lock()
	defer v.lock.Unlock()
	return slices.Sorted(maps.Keys(v.hidden))
}

func (v *View) hides(name string, mode fs.FileMode) bool {
	isIgnored := !mode.IsDir() && v.rules != nil && v.rules.Ignores(name)
	if !isIgnored && mode&fs.ModeSymlink == 0 {
		return false
	}
	v.lock.Lock()
	defer v.lock.Unlock()
	v.hidden[name] = true
	return true
}

// check returns an error unless the view has a path. It looks at the directories above it first.
func (v *View) check(name string) error {
	if name == "." {
		return nil
	}
	if err := v.check(path.Dir(name)); err != nil {
		return err
	}
	info, err := fs.Lstat(v.files, name)
	if err == nil && v.hides(name, info.Mode()) {
		return &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	return err
}

// Open implements fs.FS.
func (v *View) Open(name string) (fs.File, error) {
	if err := v.check(name); err != nil {
		return nil, err
	}
	return v.files.Open(name)
}

// Stat implements fs.StatFS.
func (v *View) Stat(name string) (fs.FileInfo, error) {
	if err := v.check(name); err != nil {
		return nil, err
	}
	return fs.Stat(v.files, name)
}

// ReadDir implements fs.ReadDirFS.
func (v *View) ReadDir(dir string) ([]fs.DirEntry, error) {
	if err := v.check(dir); err != nil {
		return nil, err
	}
	entries, err := fs.ReadDir(v.files, dir)
	isHidden := func(entry fs.DirEntry) bool { return v.hides(path.Join(dir, entry.Name()), entry.Type()) }
	return slices.DeleteFunc(slices.Clone(entries), isHidden), err
}
