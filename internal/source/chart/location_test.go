package chart

import "testing"

func TestCovers(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"https://HOST/a/", "https://host:443/a"}:   true,
		{"https://host", "https://me:x@host/a?b=c"}: true,
		{"oci://host.io/a", "host.io/a/b"}:          true,
		{"Host.io", "oci://host.io/a"}:              true,
		{"https://host/a", "https://host/ab"}:       false,
		{"https://host/a", "https://host/a/../b"}:   false,
		{"https://host/a/b", "https://host/a"}:      false,
		{"https://host", "https://host.other"}:      false,
		{"https://host", "https://host:8443"}:       false,
		{"https://host", "http://host"}:             false,
		{"https://host.io", "oci://host.io"}:        false,
		{"", "host.io"}:                             false,
	} {
		if Covers(pair[0], pair[1]) != want {
			t.Errorf("Covers(%q) is not %v", pair, want)
		}
	}
}

func TestValidateURL(t *testing.T) {
	for _, good := range []string{"https://host/A?x=y", "http://host:8080", "oci://host", "host.io/a/b/", "localhost:5000", "[::1]:5000/a"} {
		if err := ValidateURL(good); err != nil {
			t.Error(err)
		}
	}
	for _, bad := range []string{
		"", "stable", "@stable", "./charts", "/charts", "https://", "file:///charts", "s3://bucket", "git@host.io:org/repo", "oci://host/a:1.0", "oci://host/A",
		"oci://host/a?token=" + marker, "https://me:" + marker + "/x@host", "me:" + marker + "@host/a:1", "https://" + marker + "#x@host",
	} {
		wantError(t, ValidateURL(bad), "as a chart repository", "`repo_url`")
	}
}

func TestIsExact(t *testing.T) {
	for version, want := range map[string]bool{"1.2.3": true, "v1.2.3-rc.1+b": true, "": false, "1.2": false, "1.2.x": false, "^1.2.3": false, "latest": false} {
		if IsExact(version) != want {
			t.Errorf("IsExact(%q) is not %v", version, want)
		}
	}
}
