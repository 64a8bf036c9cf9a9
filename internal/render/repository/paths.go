package repository

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// Join returns the path that name gives from dir, unless it leaves the repository.
func Join(dir, name string) (string, error) {
	joined := path.Join(dir, name)
	if joined == ".." || strings.HasPrefix(joined, "../") {
		return "", hint.With(fmt.Errorf("%s leads out of the repository", name),
			"A source reads only its own repository or directory. Move the files into it, or start the source higher up.")
	}
	return joined, nil
}

// Within reports whether file is dir or lies below it.
func Within(dir, file string) bool {
	return dir == "." || file == dir || strings.HasPrefix(file, dir+"/")
}

// Resolve returns the path of file with no symbolic link in it.
func (f Files) Resolve(file string) (string, error) {
	const maxLinks = 40
	resolved, rest, links := ".", strings.Split(file, "/"), 0
	for len(rest) > 0 {
		next, err := Join(resolved, rest[0])
		if err != nil {
			return "", f.explain(file, errors.New("a link leads out of the repository"))
		}
		rest = rest[1:]
		info, err := fs.Lstat(f.FS, next)
		if err != nil {
			return "", f.explain(file, err)
		}
		if info.Mode()&fs.ModeSymlink == 0 {
			resolved = next
			continue
		}
		target, err := fs.ReadLink(f.FS, next)
		if links++; err == nil && (path.IsAbs(target) || links > maxLinks) {
			err = errors.New("a link is absolute, or links form a loop")
		}
		if err != nil {
			return "", f.explain(file, err)
		}
		rest = append(strings.Split(target, "/"), rest...)
	}
	return resolved, nil
}

var (
	urlScheme = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9+.-]*://`)
	urlUser   = regexp.MustCompile(`://[^/]*@`)
)

// IsURL reports whether text starts with a scheme.
func IsURL(text string) bool { return urlScheme.MatchString(text) }

// DisplayURL is source.Redact for any text that was meant as a URL. It also drops the
// user of ssh://, as the names of a remote base's files in records do.
func DisplayURL(url string) string {
	url, _, _ = strings.Cut(urlUser.ReplaceAllString(source.Redact(url), "://"), "?")
	return url
}
