package plan

import (
	"fmt"
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

func TestWhatCouldNotBePlannedAgainIsRefused(t *testing.T) {
	for name, c := range map[string]struct {
		character     string
		mebibytes     int
		isInline, fit bool
	}{
		"just below":              {"x", 119, false, true},
		"past gRPC's limit":       {"x", 131, false, false},
		"inline objects, below":   {"x", 47, true, true},
		"inline objects, above":   {"x", 60, true, false},
		"text that JSON inflates": {"<", 50, false, false},
	} {
		text := strings.Repeat(c.character, 1<<20)
		rendered := map[string]string{}
		var source spec.Source
		for i := range c.mebibytes {
			rendered[fmt.Sprint(i)] = text
			if c.isInline {
				source.Objects = append(source.Objects, text)
			}
		}
		err := checkStateSize(rendered, tree.Root{Application: &spec.Application{Sources: []spec.Source{source}}})
		if c.fit != (err == nil) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
