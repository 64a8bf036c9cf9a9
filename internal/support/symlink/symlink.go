// Package symlink follows the symbolic links of a path, in a tree that they must not leave.
package symlink

import (
	"errors"
	"io/fs"
	"path"
	"strings"
	"syscall"
)

// maxLinks is Linux's limit for one path.
const maxLinks = 40

// The reasons for which a link is not followed.
var (
	ErrEscapes  = errors.New("a symbolic link leads out of the repository")
	ErrAbsolute = errors.New("a symbolic link is absolute")
	ErrLoop     = errors.New("symbolic links form a loop")
)

// Tree is a tree of files, each of which is a Node.
type Tree[Node any] struct {
	Root Node
	// Child returns an entry of a directory, and its mode. It does not follow a link.
	Child func(directory Node, name string) (Node, fs.FileMode, error)
	// Target returns the text of a link, with slashes.
	Target func(link Node) (string, error)
}

// Walk finds a path one element at a time, as a kernel does, so that ".." after a link leads to
// the parent of the link's target. Without followLast, a path that names a link gives the link itself.
func (t Tree[Node]) Walk(name string, followLast bool) (Node, error) {
	var none Node
	trail := []Node{t.Root}
	ahead := strings.Split(name, "/")
	links := 0
	inDirectory := true
	for len(ahead) > 0 {
		element := ahead[0]
		ahead = ahead[1:]
		switch {
		case !inDirectory:
			return none, syscall.ENOTDIR
		case element == "" || element == ".":
			continue
		case element == ".." && len(trail) == 1:
			return none, ErrEscapes
		case element == "..":
			trail = trail[:len(trail)-1]
			continue
		}
		child, mode, err := t.Child(trail[len(trail)-1], element)
		if err != nil {
			return none, err
		}
		follows := len(ahead) > 0 || followLast
		if mode.Type() != fs.ModeSymlink || !follows {
			trail = append(trail, child)
			inDirectory = mode.IsDir()
			continue
		}
		links++
		if links > maxLinks {
			return none, ErrLoop
		}
		target, err := t.Target(child)
		if err != nil {
			return none, err
		}
		if path.IsAbs(target) {
			return none, ErrAbsolute
		}
		ahead = append(strings.Split(target, "/"), ahead...)
	}
	return trail[len(trail)-1], nil
}
