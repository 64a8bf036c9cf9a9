package warncode

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

func TestCheckAcceptable(t *testing.T) {
	for code, want := range map[Code]string{
		RepeatedKey:           "",
		ControllerDeletesData: "cannot be ignored",
		GeneratedChange:       "cannot be ignored",
		"repeated_key":        "These can be ignored: degraded, drift-left, ",
		"*":                   `no warning has the code "*"`,
		"":                    `no warning has the code ""`,
	} {
		got := ""
		if err := code.CheckAcceptable(); err != nil {
			got = hint.Explain(err)
		}
		if (got == "") != (want == "") || !strings.Contains(got, want) {
			t.Errorf("%q: got %q, want %q", code, got, want)
		}
	}
}

// The guide is the second place that has each code, so a code cannot be renamed or allowed by a slip.
func TestTheGuideHasExactlyTheCodesThatCanBeIgnored(t *testing.T) {
	guide, err := os.ReadFile("../../../templates/guides/troubleshooting.md")
	if err != nil {
		t.Fatal(err)
	}
	_, section, _ := strings.Cut(string(guide), "\n| About | Codes |\n")
	var listed []Code
	for _, match := range regexp.MustCompile("`([a-z-]+)`").FindAllStringSubmatch(section, -1) {
		listed = append(listed, Code(match[1]))
	}
	slices.Sort(listed)
	want := slices.DeleteFunc(All(), func(code Code) bool { return !code.IsAcceptable() })
	if !slices.Equal(listed, want) {
		t.Errorf("the guide has\n%v, and the table\n%v", listed, want)
	}
}

func TestACodeIsReadBackFromItsLabel(t *testing.T) {
	for _, code := range All() {
		if got := In(code.Label(`Summary (application "[adoption]")`)); got != code {
			t.Errorf("got %q, want %q", got, code)
		}
	}
}
