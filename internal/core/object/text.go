package object

import (
	"bytes"
	"errors"
	"fmt"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/gap"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// ErrNotText marks a file that ReadText refuses.
var ErrNotText = errors.New("the file cannot be read as text")

// Text returns data without its byte-order mark, and as UTF-8 if the mark is that of UTF-16.
// It checks nothing: a file that a user wrote goes through ReadText.
func Text(data []byte) []byte {
	// No input makes these decoders fail.
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return text
}

// ReadText is Text for a file. It refuses a file that would pass for an empty or a shorter one:
// UTF-32 and unmarked UTF-16, which are full of zero bytes, and lines that end in a carriage return alone.
func ReadText(file string, data []byte) ([]byte, error) {
	if bytes.HasPrefix(data, []byte("\x00GITCRYPT\x00")) {
		err := fmt.Errorf("%s: %w: git-crypt has encrypted it", file, ErrNotText)
		return nil, hint.With(gap.Unavailable(err), "Read it from a directory in which `git-crypt unlock` has run.")
	}
	text := Text(data)
	at := Origin{File: file}
	for line := range bytes.Lines(text) {
		at.Line++
		if bytes.IndexByte(line, 0) >= 0 {
			return nil, notText(at, "it has zero bytes")
		}
		if bytes.IndexByte(bytes.TrimRight(line, "\r\n"), '\r') >= 0 {
			return nil, notText(at, "a line ends in a carriage return alone")
		}
	}
	return text, nil
}

func notText(at Origin, cause string) error {
	return hint.With(fmt.Errorf("%s: %w: %s", at, ErrNotText, cause), "Save the file as UTF-8, with LF or CRLF line ends.")
}

// Mentions looks for an ASCII word in a file that ReadText refuses. A caller that searches
// through files of all sorts tells by this whether the refusal matters.
func Mentions(data []byte, word string) bool {
	return bytes.Contains(bytes.ReplaceAll(data, []byte{0}, nil), []byte(word))
}
