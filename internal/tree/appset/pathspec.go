package appset

import (
	"errors"
	"path"
	"strings"
)

// pathspec is a pattern of git ls-files: a file, a directory with all that is
// in it, or a glob whose wildcards also match "/".
type pathspec struct {
	// text is "" for the whole repository.
	text string
	// flat is text as a glob over names that have gone through withoutSlashes.
	flat glob
}

func parsePathspec(text string) (pattern, error) {
	cleaned := path.Clean(text)
	switch {
	case strings.HasPrefix(text, ":") || strings.Contains(text, "[:"):
		return nil, errors.New("pathspec magic and character class names are not supported")
	case path.IsAbs(cleaned) || cleaned == ".." || strings.HasPrefix(cleaned, "../"):
		return nil, errors.New("the path is outside the repository")
	case cleaned == ".":
		return pathspec{}, nil
	case strings.HasSuffix(text, "/"):
		cleaned += "/"
	}
	flat := strings.ReplaceAll(withoutSlashes(cleaned), "[!", "[^")
	_, err := path.Match(flat, "")
	return pathspec{text: cleaned, flat: glob(flat)}, err
}

// withoutSlashes hides the separators from path.Match, as a byte that no name holds.
func withoutSlashes(name string) string {
	return strings.ReplaceAll(name, "/", "\x00")
}

func (p pathspec) matches(name string) bool {
	isBelow := p.text == "" || strings.HasPrefix(name, strings.TrimSuffix(p.text, "/")+"/")
	return name == p.text || isBelow || p.flat.matches(withoutSlashes(name))
}

func (p pathspec) reaches(directory string) bool {
	literal := p.text
	if wildcard := strings.IndexAny(literal, `*?[\`); wildcard >= 0 {
		literal = literal[:wildcard]
	}
	return strings.HasPrefix(literal, directory+"/") || strings.HasPrefix(directory+"/", literal)
}
