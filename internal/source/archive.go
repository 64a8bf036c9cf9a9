package source

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"
)

// entryCost is what a file or directory counts for besides its content: one tar header.
const entryCost = 512

// ErrArchiveTooLarge is returned by OpenArchive for an archive that unpacks to more than its limit.
var ErrArchiveTooLarge = errors.New("the archive unpacks to too much")

// ArchiveOptions say how OpenArchive reads.
type ArchiveOptions struct {
	// MaxBytes bounds the unpacked size.
	MaxBytes int64
	// StripTop drops the first element of every path, as Helm does for a chart.
	StripTop bool
	// MayBePlain also takes a tar that is not compressed.
	MayBePlain bool
}

// OpenArchive unpacks a gzipped tar in memory. Its links are confined as a commit's are.
// A truncated archive is io.ErrUnexpectedEOF.
func OpenArchive(archive []byte, options ArchiveOptions) (fs.FS, error) {
	unzipped, err := tarStream(archive, options.MayBePlain)
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	if err != nil {
		return nil, err
	}
	stream := &io.LimitedReader{R: unzipped, N: options.MaxBytes + 1}
	u := unpacker{options: options, root: newDirectoryEntry(""), room: options.MaxBytes}
	err = u.addAll(tar.NewReader(stream))
	if err == nil {
		_, err = io.Copy(io.Discard, stream) // gzip's checksum comes after the end of the tar
	}
	if stream.N == 0 {
		return nil, ErrArchiveTooLarge
	}
	if err != nil && !errors.Is(err, gzip.ErrHeader) { // tar ignores padding after the last gzip member too
		return nil, err
	}
	return &commitFS{root: node{entry: u.root}}, nil
}

func tarStream(archive []byte, mayBePlain bool) (io.Reader, error) {
	const magicOffset = 257
	isPlain := bytes.HasPrefix(archive[min(magicOffset, len(archive)):], []byte("ustar"))
	unzipped, err := gzip.NewReader(bytes.NewReader(archive))
	if err != nil && mayBePlain && isPlain {
		return bytes.NewReader(archive), nil
	}
	return unzipped, err
}

type unpacker struct {
	options ArchiveOptions
	root    *entry
	// room is how many more bytes may be unpacked. The limit on the stream is not enough,
	// since sparse files and implied directories take no space in the stream.
	room int64
}

func newDirectoryEntry(path string) *entry {
	return &entry{path: path, mode: fs.ModeDir | 0o755, children: map[string]*entry{}}
}

func (u *unpacker) addAll(files *tar.Reader) error {
	for {
		header, err := files.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if errors.Is(err, gzip.ErrHeader) {
			return io.ErrUnexpectedEOF
		}
		if err == nil {
			err = u.add(header, files)
		}
		if err != nil {
			return err
		}
	}
}

func (u *unpacker) add(header *tar.Header, content io.Reader) error {
	name, err := u.confine(header.Name)
	if err != nil || name == "" {
		return err
	}
	e := &entry{path: name, mode: 0o644}
	switch header.Typeflag {
	case tar.TypeDir:
		_, err := u.directory(name)
		return err
	case tar.TypeReg, tar.TypeGNUSparse:
		if err := u.take(header.Size); err != nil {
			return err
		}
		e.unpacked = make([]byte, header.Size)
		if _, err := io.ReadFull(content, e.unpacked); err != nil {
			return io.ErrUnexpectedEOF
		}
	case tar.TypeSymlink:
		e.mode = fs.ModeSymlink | 0o777
		e.unpacked = []byte(header.Linkname)
	case tar.TypeLink:
		if e.unpacked, err = u.linkedContent(header.Linkname); err != nil {
			return err
		}
	default:
		return nil // devices, pipes and notes on the archive itself
	}
	e.size.Store(int64(len(e.unpacked)))
	parent, err := u.directory(path.Dir(name))
	if err == nil {
		parent.children[path.Base(name)] = e
	}
	return err
}

// confine returns a path under the root, or "" for the root itself.
func (u *unpacker) confine(written string) (string, error) {
	name := path.Clean(strings.ReplaceAll(written, `\`, "/"))
	if !fs.ValidPath(name) || drivePrefix.MatchString(name) {
		return "", fmt.Errorf("the path %q leads out of the archive", written)
	}
	if u.options.StripTop || name == "." {
		_, name, _ = strings.Cut(name, "/")
	}
	return name, nil
}

func (u *unpacker) linkedContent(target string) ([]byte, error) {
	name, err := u.confine(target)
	if err != nil {
		return nil, err
	}
	linked, err := (&commitFS{root: node{entry: u.root}}).walk(name, false)
	if err != nil || !linked.mode.IsRegular() {
		return nil, fmt.Errorf("a hard link leads to %q, which is no file of the archive", target)
	}
	return linked.unpacked, u.take(linked.size.Load())
}

// directory makes a directory and its parents, which archives often leave out.
func (u *unpacker) directory(name string) (*entry, error) {
	here := u.root
	for element := range strings.SplitSeq(name, "/") {
		if element == "." {
			continue
		}
		if here.children[element] == nil {
			child := newDirectoryEntry(path.Join(here.path, element))
			if err := u.take(int64(len(child.path))); err != nil {
				return nil, err
			}
			here.children[element] = child
		}
		here = here.children[element]
		if !here.mode.IsDir() {
			return nil, fmt.Errorf("%q is both a directory and a file or link", here.path)
		}
	}
	return here, nil
}

func (u *unpacker) take(size int64) error {
	if size > u.room-entryCost {
		return ErrArchiveTooLarge
	}
	u.room -= size + entryCost
	return nil
}
