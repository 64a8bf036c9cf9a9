package compatibility

import (
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/cli"
)

// A pipeline depends on a flag's default as much as on its type, so the kind has both.
func TestCommandsOnlyGrow(t *testing.T) {
	now := surface{}
	for _, flag := range cli.Flags() {
		now.add(flag.Command, "command", nil)
		now.add(flag.Command+".--"+flag.Name, flag.Type+"="+strings.ReplaceAll(flag.Default, " ", "_"), nil)
		if flag.Shorthand != "" {
			now.add(flag.Command+".-"+flag.Shorthand, "--"+flag.Name, nil)
		}
	}
	checkSnapshot(t, "commands.txt", now)
}
