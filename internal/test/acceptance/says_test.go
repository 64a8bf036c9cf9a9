package acceptance

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/compatibility"
)

// Terraform wraps diagnostics and aligns attributes, so comparisons ignore white space.
func squeeze(text string) string { return strings.Join(strings.Fields(text), " ") }

func (w *workspace) says(output string, texts ...string) {
	w.t.Helper()
	squeezed := squeeze(output)
	for _, text := range texts {
		wanted := squeeze(w.expand(text))
		if wanted == "" || !strings.Contains(squeezed, wanted) {
			w.t.Fatalf("missing %q in:\n%s", wanted, output)
		}
	}
}

// mustSearch fails a search that could find nothing, and so would prove nothing.
func (w *workspace) mustSearch(output string, texts []string) {
	w.t.Helper()
	if strings.TrimSpace(output) == "" {
		w.t.Fatalf("the text that must not have %q is empty", texts)
	}
	if len(texts) == 0 {
		w.t.Fatalf("there is nothing to look for in:\n%s", output)
	}
}

// neverSays is for wording. For a secret, use neverLeaks.
func (w *workspace) neverSays(output string, texts ...string) {
	w.t.Helper()
	w.mustSearch(output, texts)
	squeezed := squeeze(output)
	for _, text := range texts {
		if strings.Contains(squeezed, squeeze(w.expand(text))) {
			w.t.Fatalf("found %q in:\n%s", w.expand(text), output)
		}
	}
}

// neverLeaks fails if the output has a trace of a secret. It also opens the packed parts of a state or a record.
func (w *workspace) neverLeaks(output string, secrets ...string) {
	w.t.Helper()
	w.mustSearch(output, secrets)
	layers := []string{squeeze(output)}
	compatibility.Rewrite([]byte(output), func(layer string) string {
		layers = append(layers, layer)
		return layer
	})
	searched := strings.Join(layers, "\n")
	for _, secret := range secrets {
		for _, trace := range traces(secret) {
			if i := strings.Index(searched, trace); i >= 0 {
				w.t.Fatalf("%s has leaked: %s", secret, searched[max(0, i-200):i+len(trace)])
			}
		}
	}
}

// traces are the forms that give a secret away: in clear, in base64, and as a bare hash of either.
func traces(secret string) []string {
	var all []string
	for _, form := range []string{secret, encode(secret)} {
		sum := sha256.Sum256([]byte(form))
		all = append(all, form, hex.EncodeToString(sum[:6]))
	}
	// Inside a longer value, such as a file of Helm values, a secret has one of three encodings, by its offset.
	// The characters at either end also depend on its neighbours, and are left out.
	const bitsPerCharacter = 6
	for offset := range 3 {
		encoded := encode(strings.Repeat(" ", offset) + secret)
		first := (8*offset + bitsPerCharacter - 1) / bitsPerCharacter
		end := 8 * (offset + len(secret)) / bitsPerCharacter
		all = append(all, encoded[first:max(first, end)])
	}
	return all
}

func encode(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func (w *workspace) equal(got, want string) {
	w.t.Helper()
	want = w.expand(want)
	if got != want {
		w.t.Fatalf("got %q, want %q", got, want)
	}
}

// failures is a reporter that goes on after a failure.
type failures []string

func (*failures) Helper() {}

func (*failures) Cleanup(func()) {}

func (f *failures) Errorf(format string, args ...any) { *f = append(*f, fmt.Sprintf(format, args...)) }

func (f *failures) Fatalf(format string, args ...any) { f.Errorf(format, args...) }

func TestSearchesFailWhenTheyShould(t *testing.T) {
	w := parallel(t)
	leak := func(output string) func(*workspace) {
		return func(w *workspace) { w.neverLeaks(output, "hunter2") }
	}
	for name, c := range map[string]struct {
		search func(*workspace)
		fails  bool
	}{
		"another password":            {leak("gatherer " + encode("password: gatherer\n")), false},
		"in clear":                    {leak("password: hunter2"), true},
		"in base64":                   {leak(encode("hunter2")), true},
		"in encoded values, offset 0": {leak(encode("a: hunter2\nb: c")), true},
		"in encoded values, offset 1": {leak(encode("ab: hunter2\nb: c")), true},
		"in encoded values, offset 2": {leak(encode("abc: hunter2\nb: c")), true},
		"in base64 twice":             {leak(`"` + encode(`{"values": "`+encode("ab: hunter2\n")+`"}`) + `"`), true},
		"a leak in an empty text":     {leak(""), true},
		"words in an empty text":      {func(w *workspace) { w.neverSays("\n", "synced") }, true},
		"no words":                    {func(w *workspace) { w.neverSays("synced") }, true},
		"an empty word is not said":   {func(w *workspace) { w.says("synced", "") }, true},
	} {
		var failed failures
		probe := *w
		probe.t = &failed
		c.search(&probe)
		if (len(failed) > 0) != c.fails {
			t.Errorf("%s: got the failures %q, want some: %t", name, failed, c.fails)
		}
	}
}
