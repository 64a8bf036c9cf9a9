package manual

import (
	"regexp"
	"strings"
	"testing"
)

func TestTroubleshootingQuotesRealMessages(t *testing.T) {
	var code strings.Builder
	for _, name := range glob(t, "internal/**/*.go") {
		if !strings.HasSuffix(name, "_test.go") {
			code.Write(read(t, name))
		}
	}
	guide := string(read(t, "templates/guides/troubleshooting.md"))
	rows := regexp.MustCompile("(?m)^\\| `([^`]+)`").FindAllStringSubmatch(guide, -1)
	if len(rows) == 0 {
		t.Fatal("the guide has no messages")
	}
	for _, row := range rows {
		// The guide has an ellipsis where the code has a verb of fmt.
		message := regexp.MustCompile(strings.ReplaceAll(regexp.QuoteMeta(row[1]), "…", "%[a-z]"))
		if !message.MatchString(code.String()) {
			t.Errorf("no message has %q", row[1])
		}
	}
}
