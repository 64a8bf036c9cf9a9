package source

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"io/fs"
	"strings"
	"testing"
)

// openPacked opens an archive whose files hold as many x as their headers say.
func openPacked(headers ...tar.Header) (fs.FS, error) {
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	packed := tar.NewWriter(zipped)
	for _, header := range headers {
		check(packed.WriteHeader(&header))
		must(packed.Write(bytes.Repeat([]byte("x"), int(header.Size))))
	}
	check(errors.Join(packed.Close(), zipped.Close()))
	return OpenArchive(archive.Bytes(), ArchiveOptions{MaxBytes: 1 << 16})
}

func linkHeader(name, target string) tar.Header {
	return tar.Header{Typeflag: tar.TypeSymlink, Name: name, Linkname: target}
}

func TestArchiveLinksAreConfined(t *testing.T) {
	fsys := must(openPacked(tar.Header{Typeflag: tar.TypeDir, Name: "./"}, tar.Header{Name: "./a/file", Size: 2},
		tar.Header{Typeflag: tar.TypeLink, Name: "hard", Linkname: "./a/file"}, linkHeader("b/soft", "../a"), linkHeader("up", "../x"), linkHeader("absolute", "/x")))
	wantFile(t, fsys, "hard", "xx")
	wantFile(t, fsys, "b/soft/file", "xx")
	wantError(t, errorOf(fs.ReadFile(fsys, "up")), "leads out", "relative")
	wantError(t, errorOf(fs.ReadFile(fsys, "absolute")), "absolute target", "relative")
}

func TestArchivesThatAreRefused(t *testing.T) {
	for _, bad := range []struct {
		headers []tar.Header
		message string
	}{
		{[]tar.Header{{Name: "a/../../x"}}, "leads out"},
		{[]tar.Header{{Name: "/x"}}, "leads out"},
		{[]tar.Header{linkHeader("a", "b"), {Name: "a/x"}}, "both a directory and"},
		{[]tar.Header{{Typeflag: tar.TypeLink, Name: "a", Linkname: "absent"}}, "no file of the archive"},
		{[]tar.Header{{Name: "a", Size: 1 << 17}}, "too much"},
		{[]tar.Header{{Name: "a", Size: 40_000}, {Typeflag: tar.TypeLink, Name: "b", Linkname: "a"}}, "too much"},
		{[]tar.Header{{Name: strings.Repeat("a/", 500) + "x"}}, "too much"},
	} {
		if _, err := openPacked(bad.headers...); err == nil || !strings.Contains(err.Error(), bad.message) {
			t.Errorf("%.20s: got %v, want %q", bad.headers[0].Name, err, bad.message)
		}
	}
}
