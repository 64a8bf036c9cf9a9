package source

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"io/fs"
	"path"
	"strings"
	"testing"
	"unicode"
)

// What git is given is never an option, a local path in disguise, another transport or a password.
func FuzzRemote(f *testing.F) {
	for _, seed := range []string{
		"https://me:secret@host:443/a/b.git", "git@host:a/b", "git@host/a", "ssh://git@[::1]:22/a", "file:///srv/a b", "ext::true", "-x", "a@b:-c", "C:\\a", "git+ssh://h/a", " @0", "a@h/%z",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, written string) {
		_, _ = Canonical(written), Redact(written)
		remote, err := parseRemote(written)
		if err != nil {
			return
		}
		given := remote.gitURL()
		again, err := parseRemote(given)
		switch {
		case strings.HasPrefix(given, "-") || strings.ContainsFunc(given, unicode.IsControl):
			t.Errorf("git is given %q", given)
		case err != nil || again.server() != remote.server() || again.password != "":
			t.Errorf("git is given %q, which is %s with the password %q: %v", given, again.server(), again.password, err)
		case IsLocal(written) != IsLocal(given):
			t.Errorf("only one of %q and %q is local", written, given)
		}
	})
}

func FuzzSubmodules(f *testing.F) {
	for _, seed := range []string{"../lib", "../../../x", "/srv/a", "file:///a", "git@host:a", "./a/../../b", "C:/a"} {
		f.Add(seed, "submodule.a.b.path\nlib/\x00submodule.a.b.url\n"+seed+"\x00submodule.\x00")
	}
	parent := must(parseRemote("https://me:secret@host/acme/app"))
	f.Fuzz(func(t *testing.T, url, settings string) {
		for at, module := range parseSubmodules(settings) {
			if at != path.Clean(module.path) {
				t.Errorf("the submodule at %q is listed at %q", module.path, at)
			}
		}
		remote, err := submoduleAddress(parent, url)
		if err == nil && (remote.scheme == schemeFile || remote.password == "secret" && remote.server() != parent.server() && !strings.Contains(url, "secret")) {
			t.Errorf("%q leads to %s", url, remote.written)
		}
	})
}

func FuzzGitListings(f *testing.F) {
	for _, seed := range []string{"a\tHEAD\nb\trefs/tags/v1\nc\trefs/tags/v1^{}\n", "100644 blob abc      12\ta b", "040000 tree abc -\td", "160000 commit abc -\tm", "100644 blob abc BAD\ta"} {
		f.Add(seed, "1.*")
	}
	f.Fuzz(func(t *testing.T, listing, revision string) {
		if commit, found := parseRefs(listing).choose(revision); found && !strings.Contains(listing, commit+"\t") {
			t.Errorf("%q is no commit of the listing", commit)
		}
		if e, err := parseEntry(listing); err == nil && (!strings.HasSuffix(listing, e.path) || e.mode.IsDir() != (e.children != nil || e.isSubmodule)) {
			t.Errorf("the entry is %+v", e)
		}
	})
}

// Whatever an archive's names and links are, all that can be read is its one file.
func FuzzArchive(f *testing.F) {
	for _, seed := range [][3]string{{"a/b", "l", "a"}, {"../a", "l", ".."}, {"a", "d/l", "../../a"}, {`a\..\..\b`, "l", "/a"}, {"l/a", "l", "l"}} {
		f.Add(seed[0], seed[1], seed[2])
	}
	f.Fuzz(func(t *testing.T, file, link, target string) {
		var packed bytes.Buffer
		zipped := must(gzip.NewWriterLevel(&packed, gzip.NoCompression))
		archive := tar.NewWriter(zipped)
		if errors.Join(archive.WriteHeader(&tar.Header{Typeflag: tar.TypeSymlink, Name: link, Linkname: target}),
			archive.WriteHeader(&tar.Header{Typeflag: tar.TypeReg, Name: file, Size: 2}), errorOf(archive.Write([]byte("ok"))), archive.Close(), zipped.Close()) != nil {
			return
		}
		fsys, err := OpenArchive(packed.Bytes(), ArchiveOptions{MaxBytes: 1 << 20})
		if err != nil {
			return
		}
		check(fs.WalkDir(fsys, ".", func(name string, _ fs.DirEntry, err error) error {
			if content, readErr := fs.ReadFile(fsys, name); !fs.ValidPath(name) || readErr == nil && string(content) != "ok" {
				t.Errorf("%q holds %q", name, content)
			}
			return err
		}))
	})
}
