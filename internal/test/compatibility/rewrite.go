package compatibility

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"io"
	"regexp"
)

var encodedString = regexp.MustCompile(`"[A-Za-z0-9+/]{16,}={0,2}"`)

// Rewrite applies edit to a JSON text, and to every JSON object that its strings hold
// in base64, gzipped or not, at any depth. It knows none of the provider's types, so
// that it cannot repair or lose anything on the way.
func Rewrite(text []byte, edit func(string) string) []byte {
	text = encodedString.ReplaceAllFunc(text, func(quoted []byte) []byte {
		decoded, err := base64.StdEncoding.DecodeString(string(bytes.Trim(quoted, `"`)))
		if err != nil {
			return quoted
		}
		inner, err := gunzip(decoded)
		zipped := err == nil
		if !zipped {
			inner = decoded
		}
		if !bytes.HasPrefix(inner, []byte(`{"`)) {
			return quoted
		}
		inner = Rewrite(inner, edit)
		if zipped {
			inner = gzipped(inner)
		}
		return []byte(`"` + base64.StdEncoding.EncodeToString(inner) + `"`)
	})
	return []byte(edit(string(text)))
}

func gunzip(packed []byte) ([]byte, error) {
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(reader)
}

func gzipped(text []byte) []byte {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	// A buffer takes every write.
	_, _ = writer.Write(text)
	_ = writer.Close()
	return packed.Bytes()
}
