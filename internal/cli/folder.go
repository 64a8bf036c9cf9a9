package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
)

func writeFolder(dir string, documents []document) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	for _, d := range documents {
		folder := dir
		for name := range strings.SplitSeq(d.Path, "/") {
			folder = filepath.Join(folder, fileName(name))
		}
		if err := os.MkdirAll(folder, 0o777); err != nil {
			return err
		}
		parts := slices.DeleteFunc([]string{d.ID.Kind, d.ID.Namespace, d.ID.Name}, func(s string) bool { return s == "" })
		name := fileName(strings.Join(parts, "_"))
		if err := createNew(filepath.Join(folder, name), d.text); err != nil {
			return err
		}
	}
	return nil
}

// createNew numbers a name that is taken, if only in another letter case.
func createNew(stem, text string) error {
	for number, name := 2, stem; ; number, name = number+1, fmt.Sprintf("%s_%d", stem, number) {
		file, err := os.OpenFile(name+".yaml", os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if errors.Is(err, fs.ErrExist) {
			continue
		}
		if err != nil {
			return err
		}
		_, err = file.WriteString(text)
		return errors.Join(err, file.Close())
	}
}

// fileName is valid on every system, and leads nowhere else.
func fileName(name string) string {
	name = strings.Map(func(r rune) rune {
		isAlphanumeric := r <= unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r))
		if isAlphanumeric || strings.ContainsRune("._-", r) {
			return r
		}
		return '-'
	}, name)
	return cmp.Or(strings.Trim(name[:min(len(name), 200)], "."), "-")
}
