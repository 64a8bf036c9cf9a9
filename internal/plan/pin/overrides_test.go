package pin

import "testing"

func TestWhichPreviewsARecordWouldUse(t *testing.T) {
	const deploy = "git@git.example.com:acme/deploy.git"
	preview := Override{RepoURL: "https://git.example.com/acme/deploy", TargetRevisions: []string{"shop@1"}, Revision: "pr"}
	mirror := Override{RepoURL: deploy, URL: "https://mirror.example.com/deploy"}
	for name, test := range map[string]struct {
		overrides []Override
		source    string
		open      int
	}{
		"its repository and revision": {[]Override{preview}, deploy + "@shop@1", 0},
		"another revision":            {[]Override{preview}, deploy + "@main", 1},
		"another repository":          {[]Override{preview}, "https://git.example.com/acme/other@shop@1", 1},
		"an earlier entry matches":    {[]Override{mirror, preview}, deploy + "@shop@1", 1},
		"a mirror is no preview":      {[]Override{mirror}, "https://git.example.com/acme/other@main", 0},
	} {
		var log PreviewLog
		log.NoteRevisions(test.overrides, map[string]string{test.source: "a commit"})
		if open := log.Open(test.overrides); len(open) != test.open {
			t.Errorf("%s: %v are open, want %d", name, open, test.open)
		}
	}
}

func TestSpellingsOfOneRepository(t *testing.T) {
	override := Override{RepoURL: "https://git.example.com/acme/deploy"}
	for url, want := range map[string]bool{
		"https://git.example.com/acme/deploy.git":   true,
		"https://git.example.com/acme/deploy/":      true,
		"https://GIT.example.com/Acme/Deploy":       true,
		"git@git.example.com:acme/deploy.git":       true,
		"ssh://git@git.example.com/acme/deploy.git": true,
		"https://git.example.com/acme/deploy-2":     false,
		"https://git.example.org/acme/deploy":       false,
	} {
		if got := override.matches(url, "main"); got != want {
			t.Errorf("%s matches: %t, want %t", url, got, want)
		}
	}
	if sameRepository("/srv/deploy", "/srv/Deploy") {
		t.Error("two directories are taken for one")
	}
}
