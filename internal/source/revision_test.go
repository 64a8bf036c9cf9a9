package source

import (
	"strings"
	"testing"
)

func TestChooseFollowsArgoCD(t *testing.T) {
	refs := parseRefs(strings.ReplaceAll(`head HEAD
range-branch refs/heads/1.x
unmatched-range-branch refs/heads/7.x
branch refs/heads/clash
hex-branch refs/heads/deadbeef
feature refs/heads/feature/a
pull refs/pull/1/head
literal refs/tags/1.2
tag refs/tags/clash
object refs/tags/v1.10.0
peeled refs/tags/v1.10.0^{}
patch refs/tags/v1.2.3
nine refs/tags/v1.9.0
candidate refs/tags/v2.0.0-rc.1
`, " ", "\t"))
	for revision, want := range map[string]string{
		"": "head", "HEAD": "head",
		"feature/a": "feature", "refs/heads/feature/a": "feature", "refs/pull/1/head": "pull", "pull/1/head": "pull",
		"clash": "branch", "refs/tags/clash": "tag", "deadbeef": "hex-branch",
		"v1.10.0": "peeled", "1.x": "peeled", "*": "peeled", "1.2.*": "patch", ">=1.3 <1.10": "nine", ">=2.0.0-0": "candidate",
		"1.2": "literal", "7.x": "unmatched-range-branch",
		"1.9": "", "1.2.3": "", "2.x": "", "a": "",
	} {
		if got, found := refs.choose(revision); got != want || found != (want != "") {
			t.Errorf("%q gives %q, want %q", revision, got, want)
		}
	}
}

func TestUnknownRevisionNamesTheNearest(t *testing.T) {
	var refs refList
	for _, name := range strings.Fields("heads/aaaaaa heads/bbbbbb heads/cccccc heads/main heads/xxxxxx heads/yyyyyy heads/zzzzzz tags/v1") {
		refs = append(refs, ref{name: "refs/" + name})
	}
	remote := must(parseRemote("https://me:secret@host/x"))
	wantError(t, refs.unknownRevision(remote, "mian"),
		`revision "mian" is not in https://host/x; nearest branches: main, aaaaaa, zzzzzz, yyyyyy, xxxxxx; nearest tags: v1`, "`target_revision`")
	wantError(t, refList{}.unknownRevision(remote, ""), "is empty", "Push a commit")
}
