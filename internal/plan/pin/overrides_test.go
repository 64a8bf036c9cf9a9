package pin

import "testing"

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
