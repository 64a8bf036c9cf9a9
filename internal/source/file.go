package source

import (
	"bytes"
	"io"
	"io/fs"
	"syscall"
	"time"
)

type fileInfo struct {
	name string
	node node
}

func (i fileInfo) Name() string       { return i.name }
func (i fileInfo) Size() int64        { return i.node.knownSize() }
func (i fileInfo) Mode() fs.FileMode  { return i.node.mode }
func (i fileInfo) ModTime() time.Time { return time.Time{} }
func (i fileInfo) IsDir() bool        { return i.node.mode.IsDir() }
func (i fileInfo) Sys() any           { return nil }

// file is an open file of a commit.
type file struct {
	*bytes.Reader
	info fileInfo
}

func (f *file) Stat() (fs.FileInfo, error) { return f.info, nil }
func (f *file) Close() error               { return nil }

// directory is an open directory of a commit. It is listed on first use, so that
// opening a submodule does not fetch it.
type directory struct {
	info   fs.FileInfo
	path   string
	list   func() ([]fs.DirEntry, error) // nil once called
	unread []fs.DirEntry
}

func (d *directory) Stat() (fs.FileInfo, error) { return d.info, nil }
func (d *directory) Close() error               { return nil }
func (d *directory) Read([]byte) (int, error)   { return 0, pathError("read", d.path, syscall.EISDIR) }

func (d *directory) ReadDir(count int) ([]fs.DirEntry, error) {
	if d.list != nil {
		entries, err := d.list()
		if err != nil {
			return nil, err
		}
		d.list = nil
		d.unread = entries
	}
	if count > 0 && len(d.unread) == 0 {
		return nil, io.EOF
	}
	if count <= 0 || count > len(d.unread) {
		count = len(d.unread)
	}
	entries := d.unread[:count:count]
	d.unread = d.unread[count:]
	return entries, nil
}
