package substitute

import (
	"regexp"
	"testing"

	"github.com/fluxcd/pkg/envsubst"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

func expanded(t *testing.T, text string, values map[string]string) string {
	t.Helper()
	got, err := newSubstitution(spec.Variables{Values: values}).text(text)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return got
}

func TestPlainValuesExpandAsInFlux(t *testing.T) {
	values := map[string]string{"A": "ab.Cd/ab.ef", "DOT": ".", "N": "2", "EMPTY": "", "ODD": "${A}}/:"}
	for _, text := range []string{
		"", "$A $$ $${A} ${A}${N}", "${#A}", "${A^} ${A^^} ${A,} ${A,,}", "${A:3} ${A:1:4} ${A:${N}:${N}} ${A: -2}",
		"${A#*.} ${A##*.} ${A%.*} ${A%%.*} ${A#${EMPTY}}", "${A/./-} ${A//./-} ${A/#ab/x} ${A/%ef/x}",
		"${A/./} ${A//ab/} ${A/#ab/} ${A/%ef/}", `${A/\//-}`, "${A//${DOT}/${ODD}}", "${ODD^^}",
		"${U:=x} ${U:-${N}${A}} ${U=x} ${U:+x} ${U:?x} ${U:=} ${EMPTY:=x} ${A:=x} ${U:=${V:=${A^^}}}",
	} {
		want, err := envsubst.Eval(text, func(name string) (string, bool) {
			value, isSet := values[name]
			return value, isSet
		})
		if got := expanded(t, text, values); got != want || err != nil {
			t.Errorf("%s gives %q, and in Flux %q, %v", text, got, want, err)
		}
	}
}

func TestEachOperationHasItsOwnMask(t *testing.T) {
	values := map[string]string{
		"A": "(sensitive)-0123abcd", "B": "(sensitive)-4567abcd", "HOST": "www.(sensitive)-0123abcd", "PLAIN": "a.b",
	}
	isWholeMask := regexp.MustCompile(`^\(sensitive\)-[0-9a-f]{8}$`)
	seen := map[string]string{}
	for _, text := range []string{
		"${A}", "${B}", "${#A}", "${A^^}", "${B^^}", "${A/./-}", "${A//./-}", "${A/./_}", "${A/./${PLAIN}}",
		"${A/./${B}}", "${HOST^^}", "${HOST:0:6}", "${PLAIN/${A}/x}", "${PLAIN/${B}/x}",
	} {
		got := expanded(t, text, values)
		if !isWholeMask.MatchString(got) || seen[got] != "" {
			t.Errorf("%s gives %q, which is no mask or is that of %q", text, got, seen[got])
		}
		seen[got] = text
	}
}
