package repository

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source/web"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/symlink"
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
	resolved, err := symlink.Tree[string]{Root: ".", Child: f.child, Target: f.linkTarget}.Walk(file, true)
	switch {
	case errors.Is(err, symlink.ErrEscapes):
		err = errors.New("a link leads out of the repository")
	case errors.Is(err, symlink.ErrAbsolute), errors.Is(err, symlink.ErrLoop):
		err = errors.New("a link is absolute, or links form a loop")
	}
	return resolved, f.explain(file, err)
}

func (f Files) child(directory, name string) (string, fs.FileMode, error) {
	child := path.Join(directory, name)
	info, err := fs.Lstat(f.FS, child)
	if err != nil {
		return "", 0, err
	}
	return child, info.Mode(), nil
}

func (f Files) linkTarget(link string) (string, error) { return fs.ReadLink(f.FS, link) }

var urlScheme = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9+.-]*://`)

// IsURL reports whether text starts with a scheme.
func IsURL(text string) bool { return urlScheme.MatchString(text) }

// DisplayURL is source.Redact for any text that was meant as a URL. It also drops the user
// of ssh://, because records store the names of a remote base's files in that form.
func DisplayURL(url string) string {
	url, _, _ = strings.Cut(web.WithoutLogins(source.Redact(url)), "?")
	return url
}
