package symlink

import (
	"errors"
	"io/fs"
	"path"
	"syscall"
	"testing"
	"testing/fstest"
)

func TestWalk(t *testing.T) {
	files := fstest.MapFS{"a/b/file": {}, "a/other": {}}
	for link, target := range map[string]string{
		"deep": "a/b", "chain": "./deep/", "a/up": "..", "a/out": "../../a", "absolute": "/a", "loop": "loop",
	} {
		files[link] = &fstest.MapFile{Mode: fs.ModeSymlink, Data: []byte(target)}
	}
	tree := Tree[string]{
		Root:   ".",
		Target: files.ReadLink,
		Child: func(directory, name string) (string, fs.FileMode, error) {
			child := path.Join(directory, name)
			info, err := files.Lstat(child)
			if err != nil {
				return "", 0, err
			}
			return child, info.Mode(), nil
		},
	}
	for name, c := range map[string]struct {
		path, want string
		stopAtLink bool
		err        error
	}{
		"no link":                    {path: "a/b/file", want: "a/b/file"},
		"a chain of links":           {path: "chain/file", want: "a/b/file"},
		"a link at the end":          {path: "deep", want: "a/b"},
		"the link itself":            {path: "a/up/deep", stopAtLink: true, want: "deep"},
		"the parent of a target":     {path: "deep/../other", want: "a/other"},
		"a link to the root":         {path: "a/up", want: "."},
		"a link above the root":      {path: "a/out", err: ErrEscapes},
		"an absolute link":           {path: "absolute", err: ErrAbsolute},
		"a loop":                     {path: "loop", err: ErrLoop},
		"a file used as a directory": {path: "a/other/..", err: syscall.ENOTDIR},
		"a missing file":             {path: "deep/none", err: fs.ErrNotExist},
	} {
		t.Run(name, func(t *testing.T) {
			if got, err := tree.Walk(c.path, !c.stopAtLink); got != c.want || !errors.Is(err, c.err) {
				t.Errorf("got %q, %v; want %q, %v", got, err, c.want, c.err)
			}
		})
	}
}
