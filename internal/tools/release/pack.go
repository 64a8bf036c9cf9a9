package main

import (
	"archive/zip"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"
)

const manifestFile = "terraform-registry-manifest.json"

// pack writes the archive, the manifest and their checksums to dist, and lists them in report.
func (r release) pack(report io.Writer, root, binary, dist string) error {
	var sums []byte
	for _, file := range []struct {
		name  string
		write func(io.Writer) error
	}{
		{r.archiveName(), func(to io.Writer) error { return archive(to, filepath.Join(root, "LICENSE"), binary) }},
		{r.manifestName(), contentOf(filepath.Join(root, manifestFile))},
		{r.sumsName(), func(to io.Writer) error { _, err := to.Write(sums); return err }},
	} {
		path := filepath.Join(dist, file.name)
		sum := sha256.New()
		writeAndSum := func(to io.Writer) error { return file.write(io.MultiWriter(to, sum)) }
		if err := replaceFile(path, 0o644, writeAndSum); err != nil {
			return err
		}
		sums = fmt.Appendf(sums, "%x  %s\n", sum.Sum(nil), file.name)
		_, _ = fmt.Fprintln(report, path)
	}
	return nil
}

// archive gives the same bytes for the same files, so that a lock file outlives a rebuild.
func archive(to io.Writer, license, binary string) error {
	zipped := zip.NewWriter(to)
	for _, file := range []struct {
		path string
		mode os.FileMode
	}{{license, 0o644}, {binary, 0o755}} {
		header := &zip.FileHeader{
			Name:     filepath.Base(file.path),
			Method:   zip.Deflate,
			Modified: time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC),
		}
		header.SetMode(file.mode)
		entry, err := zipped.CreateHeader(header)
		if err != nil {
			return err
		}
		if err := contentOf(file.path)(entry); err != nil {
			return err
		}
	}
	return zipped.Close()
}
