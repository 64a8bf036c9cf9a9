package hidden

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"
)

// secret returns the template of a Secret. Each entry is a key, a space and a pipeline.
func secret(name string, entries ...string) string {
	text := "\n---\napiVersion: v1\nkind: Secret\nmetadata: {name: " + name + "}\ndata:\n"
	for _, entry := range entries {
		key, pipeline, _ := strings.Cut(entry, " ")
		text += fmt.Sprintf("  %s: {{ %s | b64enc }}\n", key, pipeline)
	}
	return text
}

// changes applies a chart, and returns the keys whose values change. The plan must have shown just those.
func (r *resource) changes(c chart) string {
	r.t.Helper()
	wasReal, wasShown := r.values()
	isCreate := r.prior.ID == ""
	r.apply(c)
	real, shown := r.values()
	var keys []string
	for _, key := range slices.Sorted(maps.Keys(real)) {
		isChanged := real[key] != wasReal[key]
		if isChanged {
			keys = append(keys, key)
		}
		if !isCreate && isChanged != (shown[key] != wasShown[key]) {
			r.t.Errorf("%s is shown as %q after %q, and its change is %t", key, shown[key], wasShown[key], isChanged)
		}
	}
	return strings.Join(keys, " ")
}

func (r *resource) expect(c chart, want string) {
	r.t.Helper()
	if got := r.changes(c); got != want {
		r.t.Errorf("these values have changed: %q, want %q", got, want)
	}
}

func TestAGeneratedValueStays(t *testing.T) {
	const password = "password randAlphaNum 20"
	one := func(file string, entries ...string) chart { return chart{file: secret("db", entries...)} }
	plain, renamed := one("a.yaml", password), one("b.yaml", password)
	transformed := []string{"hash randAlphaNum 9 | sha256sum", "lower randAlpha 12 | lower", "pin randNumeric 3"}
	clock := "since now | date \"05.000000\""
	login := func(variable, host string) string {
		return strings.ReplaceAll("{{ $v := randAlphaNum 20 }}"+
			secret("db", "password $v", "login htpasswd `admin` $v", "url print `db://` $v `@"+host+"`"), "$v", variable)
	}
	lose, forget := (*resource).loseRecord, (*resource).forget
	for name, test := range map[string]struct {
		before, after chart
		event         func(*resource)
		changed       string
		// isOld has an earlier release make the first applies.
		isOld bool
	}{
		"a renamed file":                      {before: plain, after: renamed},
		"a renamed file, in an older record":  {before: plain, after: renamed, isOld: true},
		"a renamed release":                   {before: plain, after: plain, event: func(r *resource) { r.release = "new" }},
		"a renamed file and object":           {before: plain, after: chart{"b.yaml": secret("other", password)}},
		"a renamed variable":                  {before: chart{"a.yaml": login("$a", "db")}, after: chart{"a.yaml": login("$b", "db")}},
		"a renamed file and another host":     {before: chart{"a.yaml": login("$a", "db")}, after: chart{"b.yaml": login("$a", "new")}, changed: "url"},
		"a renamed file, transformed":         {before: one("a.yaml", transformed...), after: one("b.yaml", transformed...)},
		"the same, in an older record":        {before: one("a.yaml", transformed...), after: one("b.yaml", transformed...), isOld: true},
		"a renamed file and another argument": {before: plain, after: one("b.yaml", "password randAlphaNum 21"), changed: "password"},
		"a call that moves to a named template": {before: plain, after: chart{
			"_a.tpl": `{{ define "pw" }}{{ randAlphaNum 20 }}{{ end }}`, "a.yaml": secret("db", `password include "pw" .`),
		}},
		"two renamed files with calls that are alike": {
			before: chart{"a.yaml": "{{ $p := uuidv4 }}" + secret("x", "x $p"), "b.yaml": "{{ $p := uuidv4 }}" + secret("y", "y $p")},
			after:  chart{"d.yaml": "{{ $p := uuidv4 }}" + secret("x", "x $p"), "c.yaml": "{{ $p := uuidv4 }}" + secret("y", "y $p")},
		},
		"another call's argument": {
			before: one("a.yaml", "a randAlpha 8", "b randAlpha 9"), after: one("a.yaml", "a randAlpha 9", "b randAlpha 9"), changed: "a",
		},
		"a default password that gives way": {
			before: one("a.yaml", "a randAlpha 8", "b `changeme`"), after: one("a.yaml", "a randAlpha 8", "b randAlpha 8"), changed: "b",
		},
		"a lost record":                      {before: chart{"a.yaml": login("$a", "db")}, after: chart{"a.yaml": login("$a", "db")}, event: lose},
		"a lost older record":                {before: plain, after: plain, event: lose, isOld: true},
		"a lost record and a renamed file":   {before: plain, after: renamed, event: lose},
		"a lost record and another argument": {before: plain, after: one("a.yaml", "password randAlphaNum 21"), event: lose, changed: "password"},
		"a lost record, transformed":         {before: one("a.yaml", transformed...), after: one("a.yaml", transformed...), event: lose},
		"a lost record with a time":          {before: one("a.yaml", clock), after: one("a.yaml", clock), event: lose},
		"a create":                           {before: plain, after: renamed, event: forget},
		"a create, transformed":              {before: one("a.yaml", transformed[:2]...), after: one("a.yaml", transformed[:2]...), event: forget},
		"a create with another setting": {
			before: one("a.yaml", "a print `x=1,` (randAlpha 8 | lower)"), after: one("a.yaml", "a print `x=2,` (randAlpha 8 | lower)"),
			event: forget, changed: "a",
		},
	} {
		// Only a value that has been made anew has a tag.
		for _, isTagged := range []bool{false, true} {
			t.Run(fmt.Sprint(name, ", tagged ", isTagged), func(t *testing.T) {
				r := newResource(t)
				apply := r.apply
				if test.isOld {
					apply = r.applyAsEarlierRelease
				}
				apply(test.before)
				if isTagged {
					r.config.Rotation = "now"
					apply(test.before)
				}
				if test.event != nil {
					test.event(r)
				}
				r.expect(test.after, test.changed)
				r.expect(test.after, "")
			})
		}
	}
}

func TestObjectsThatChangePlacesKeepTheirValues(t *testing.T) {
	x, y := "{{ $p := uuidv4 }}"+secret("x", "x $p"), "{{ $p := uuidv4 }}"+secret("y", "y $p")
	r := newResource(t)
	r.apply(chart{"a.yaml": x + y})
	r.config.Rotation = "now"
	r.apply(chart{"a.yaml": x + y})
	r.expect(chart{"a.yaml": y + x}, "")
	r.expect(chart{"a.yaml": x}, "")
}

func TestACallMovesBackAfterALostRecord(t *testing.T) {
	login := "{{ $p := randAlphaNum 20 }}" + secret("db", "password $p", "hash bcrypt $p")
	r := newResource(t)
	r.apply(chart{"a.yaml": login})
	r.loseRecord()
	r.expect(chart{"b.yaml": login}, "")
	r.expect(chart{"a.yaml": login}, "")
}

func TestAKeptTextIsRotatedToo(t *testing.T) {
	c := chart{"a.yaml": secret("db", "hash randAlphaNum 9 | sha256sum")}
	r := newResource(t)
	r.apply(c)
	r.loseRecord()
	r.expect(c, "")
	r.config.Rotation = "now"
	r.expect(c, "hash")
}

// webhook has an authority whose key stands nowhere, a leaf, and a password.
func webhook(file, host string, authorityDays, leafDays int) chart {
	calls := fmt.Sprintf(`{{ $ca := genCA "ca" %d }}{{ $leaf := genSignedCert %q nil nil %d $ca }}`,
		authorityDays, host, leafDays)
	return chart{file: calls + secret("tls", "ca $ca.Cert", "cert $leaf.Cert", "key $leaf.Key", "password uuidv4")}
}

func (r *resource) checkChain() {
	r.t.Helper()
	real, _ := r.values()
	leaf, authority := keyPair{Cert: real["cert"]}, keyPair{Cert: real["ca"]}
	r.must(leaf.certificate().CheckSignatureFrom(authority.certificate()))
}

func TestCertificates(t *testing.T) {
	type step struct {
		event   func(*resource)
		chart   chart
		changed string
	}
	after := func(days int) func(*resource) { return func(r *resource) { r.refreshAfter(days) } }
	lose, forget := (*resource).loseRecord, (*resource).forget
	usual, otherHost := webhook("a.yaml", "a", 900, 90), webhook("a.yaml", "b", 900, 90)
	shortAuthority := webhook("a.yaml", "a", 90, 900)
	for name, steps := range map[string][]step{
		"a leaf is renewed alone":               {{chart: usual}, {after(59), usual, ""}, {after(61), usual, "cert key"}, {nil, usual, ""}},
		"an authority is renewed with its leaf": {{chart: shortAuthority}, {chart: shortAuthority}, {after(61), shortAuthority, "ca cert key"}, {nil, shortAuthority, ""}},
		"a moved authority can still sign": {
			{chart: usual}, {func(r *resource) { r.record.Vault.Purposes = nil }, webhook("b.yaml", "a", 900, 90), ""}, {nil, webhook("b.yaml", "b", 900, 90), "cert key"},
		},
		"an authority without its key stays until it has to sign": {
			{chart: usual}, {lose, usual, ""}, {nil, usual, ""}, {nil, otherHost, "ca cert key"}, {nil, otherHost, ""},
		},
		"a lost record and another host":    {{chart: usual}, {lose, otherHost, "ca cert key"}},
		"a create takes only a whole chain": {{chart: usual}, {forget, usual, ""}, {forget, otherHost, "ca cert key"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newResource(t)
			r.apply(steps[0].chart)
			for _, step := range steps[1:] {
				if step.event != nil {
					step.event(r)
				}
				r.expect(step.chart, step.changed)
				r.checkChain()
			}
		})
	}
}

func TestAFailedRenewalKeepsTheOldCertificate(t *testing.T) {
	c := webhook("a.yaml", "a", 900, 90)
	r := newResource(t)
	r.apply(c)
	r.apply(c)
	r.refreshAfter(61)
	failed := *r
	failed.expect(c, "cert key")

	// A rollback restores the objects and the ledger, and leaves the vault as the apply has stored it.
	r.record.Vault = failed.vault.Stored()
	if len(HoldersOfDue(r.record, time.Now().AddDate(0, 0, 61))) != 1 {
		t.Error("the Secret is not due")
	}
	r.prior.Renewal = Renewal{}
	r.expect(c, "")
}
