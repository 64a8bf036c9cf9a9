package object

import "testing"

// Stored digests were made by Digest.
func TestDigestOfTextsEqualsDigest(t *testing.T) {
	for _, texts := range []map[string]string{
		nil, {}, {"": ""}, {"b": `{"a":"<\n>"}`, "a/b": "é\u0085\ufeff", "a b": "\xff", "\"": "x", "É": "y"},
	} {
		if got, want := DigestOfTexts(texts), Digest(texts); got != want {
			t.Errorf("%q gives %s, want %s", texts, got, want)
		}
	}
}
