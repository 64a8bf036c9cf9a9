package repository

import "testing"

func TestDisplayURL(t *testing.T) {
	for url, want := range map[string]string{
		"https://me:secret@host/x?token=secret": "https://host/x",
		"https://me:se/cr?et@host/x":            "https://host/x",
		"https://host?token=x@secret":           "https://host",
		"me:secret@host/x":                      "host/x",
		"s3::https://me:se cret@host/x":         "s3::https://host/x",
		"host/x?token=secret":                   "host/x",
		// Records have these, in the names of a remote base's files.
		"ssh://git@host:2222/x": "ssh://host:2222/x",
		"git@host:org/x":        "git@host:org/x",
		"https://host/a/@b":     "https://host/a/@b",
	} {
		if got := DisplayURL(url); got != want {
			t.Errorf("%s gives %s, want %s", url, got, want)
		}
	}
}
