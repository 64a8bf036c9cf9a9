package limit

import "io/fs"

// Reading counts what one application reads, from all its repositories. A nil Reading
// limits only the size of a file.
type Reading struct {
	bytes     int64
	entries   int
	downloads int
}

// ReadFile refuses a file before it takes any memory.
func ReadFile(files fs.FS, name string) ([]byte, error) { return (*Reading)(nil).ReadFile(files, name) }

// ReadFile also counts the file.
func (r *Reading) ReadFile(files fs.FS, name string) ([]byte, error) {
	info, err := fs.Stat(files, name)
	if err == nil {
		err = CheckFile(info.Size())
	}
	if err == nil {
		err = r.add(info.Size(), 1)
	}
	if err != nil {
		return nil, err
	}
	return fs.ReadFile(files, name)
}

// Downloaded counts a file from the web.
func (r *Reading) Downloaded(size int) error {
	r.downloads++
	if r.downloads > Downloads {
		return Exceeded("the application names more than %d files by URL", Downloads)
	}
	return r.add(int64(size), 1)
}

// Listing returns files, and counts the entries of each directory that is read.
func (r *Reading) Listing(files fs.FS) fs.FS { return listing{files, r} }

type listing struct {
	fs.FS
	reading *Reading
}

func (l listing) Stat(name string) (fs.FileInfo, error) { return fs.Stat(l.FS, name) }

func (l listing) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(l.FS, name)
	if err == nil {
		// Links can make a path long, and so slow to follow.
		err = l.reading.add(0, (1+len(entries))*(1+len(name)/256))
	}
	if err != nil {
		return nil, err
	}
	return entries, nil
}

func (r *Reading) add(bytes int64, entries int) error {
	if r == nil {
		return nil
	}
	r.bytes += bytes
	if r.bytes > SourceBytes {
		return Exceeded("the application reads more than %s", MiB(SourceBytes))
	}
	r.entries += entries
	if r.entries > SourceEntries {
		return Exceeded("the application reads more than %d files and directories", SourceEntries)
	}
	return nil
}
