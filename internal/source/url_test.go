package source

import (
	"strings"
	"testing"
)

func TestDirectoriesAreToldFromURLs(t *testing.T) {
	for _, path := range []string{"/srv/app", ".", "..", "./x", "../x", "x", "x/y", "x/a:b", "./a@b/c", "x/@y", "@x/y", `C:\app`, "c:/app", `\\server\share`, `.\x`, "github.com/acme/x"} {
		if !IsDirectory(path) || !IsLocal(path) {
			t.Errorf("%q is not taken for a directory", path)
		}
	}
	for _, url := range []string{"", "https://host/x", "ssh://git@host/x", "git@host:x", "host:x/y", "git@host/org/repo", "oci://host/x", "ext::x", "file:///x", "FILE:///x"} {
		if IsDirectory(url) || IsLocal(url) != strings.EqualFold(url, "file:///x") {
			t.Errorf("%q: directory %t, local %t", url, IsDirectory(url), IsLocal(url))
		}
	}
}

func TestCanonicalGivesEachRepositoryOneSpelling(t *testing.T) {
	repositories := [][]string{
		{
			"https://host.example/acme/app", "https://host.example/acme/app.git", "https://host.example/acme/app/", "https://host.example/acme/app.git/",
			"HTTPS://Host.Example:443/acme/app", "https://me:secret@host.example/acme/app", "http://host.example:80/acme/app",
			"git@HOST.example:acme/app.git", "host.example:/acme/app", "git@host.example/acme/app", "ssh://git@host.example:22/acme/app.git", "git+ssh://host.example/acme/app",
		},
		{"https://host.example/acme/App"},
		{"https://host.example/acme/app2"},
		{"https://host.example:8443/acme/app"},
		{"ssh://git@[::1]/app", "git@[::1]:app", "https://[::1]:443/app"},
		{"oci://host.example/acme/app"},
		{"host.example/acme/app", "./host.example/acme/app/"},
		{"file:///srv/app", "file:///srv/app.git/", "file://localhost/srv/app"},
		{"/srv/app", "/srv/x/../app/"},
	}
	seen := map[string]bool{}
	for _, spellings := range repositories {
		want := Canonical(spellings[0])
		if seen[want] || Canonical(want) != want {
			t.Errorf("%s gives %s, which is taken or not canonical itself", spellings[0], want)
		}
		seen[want] = true
		for _, spelling := range spellings {
			if got := Canonical(spelling); got != want {
				t.Errorf("%s gives %s, want %s", spelling, got, want)
			}
		}
	}
}

func TestRedact(t *testing.T) {
	for url, want := range map[string]string{
		"https://me:secret@host/x.git":  "https://host/x.git",
		"https://secret@host/x":         "https://host/x",
		"https://git:secret@host/x":     "https://host/x",
		"https://me:se@cret@host/x":     "https://host/x",
		"https://me:se/cr?et#@host/x":   "https://host/x",
		"https://host/x?token=secret":   "https://host/x",
		"https://host?token=secret@x":   "https://host",
		"ssh://git:secret@host/x":       "ssh://git@host/x",
		"git::https://me:se?cret@host":  "git::https://host",
		"me:secret@host/x":              "host/x",
		"oci://me:secret@host/x@sha256": "oci://host/x@sha256",
	} {
		if got := Redact(url); got != want {
			t.Errorf("%s gives %s, want %s", url, got, want)
		}
	}
	for _, url := range []string{"", "git@host:x.git", "git@host/x", "ssh://git@Host:22/x", "https://Host/a%20b/@c/", "./what?", "file:///a@b"} {
		if got := Redact(url); got != url {
			t.Errorf("%s gives %s, want it unchanged", url, got)
		}
	}
}

func TestWhatGitIsGiven(t *testing.T) {
	for url, want := range map[string]string{
		"https://me:secret@host:8443/a%20b.git": "https://host:8443/a%20b.git",
		"git@host/org/repo":                     "ssh://git@host/org/repo",
		"git@Alias:org/repo":                    "git@Alias:org/repo",
		"ssh://git:secret@host:2222/x":          "ssh://git@host:2222/x",
		"file:///a b/c":                         "file:///a b/c",
	} {
		if got := must(parseRemote(url)).gitURL(); got != want {
			t.Errorf("%s gives %s, want %s", url, got, want)
		}
	}
}

func TestUnusableURLsAreRefused(t *testing.T) {
	for url, message := range map[string]string{
		"":                        "not a valid URL",
		"https://":                "not a valid URL",
		"https://*.example/x":     "not a valid URL",
		"https://host/x\ny":       "not a valid URL",
		"https://me:se/cret@h/x":  "not a valid URL",
		"--upload-pack=true":      "command-line option",
		"ssh://-V/x":              "command-line option",
		"git@-V:x":                "command-line option",
		"git@host:-x":             "command-line option",
		"ext::true":               "ext transport is not supported",
		"git://host/x":            "git transport is not supported",
		"https://host/x?ref=main": "query",
		"file://./repo":           "not absolute",
		"./app":                   "plain directory",
	} {
		err := errorOf(parseRemote(url))
		wantError(t, err, message, "`repo_url`")
		if strings.Contains(err.Error(), "cret") {
			t.Errorf("%q shows the password", err)
		}
	}
	wantError(t, errorOf(parseRemote("github.com/acme/app")), "plain directory", "https://github.com/acme/app")
}
