package provider

import (
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/warncode"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/lifecycle"
)

var ignorableCheck = check{"warning code", func(text string) error { return warncode.Code(text).CheckAcceptable() }}

// warningPolicy decides which warnings the user gets to see.
type warningPolicy struct {
	ignored []warncode.Code
	shown   lifecycle.Shown
	// home tells apart the configurations of the provider, whose resources may have the same id.
	home string
}

func newWarningPolicy(ignored []string, home cluster.Connection) warningPolicy {
	return warningPolicy{
		ignored: convert(ignored, func(text string) warncode.Code { return warncode.Code(text) }),
		shown:   lifecycle.NewShown(notesDir(), runningCommand),
		home:    object.Canonical([]any{home.Host, home.ConfigPaths, home.Context, home.ContextCluster}),
	}
}

// tell is addMessages without the warnings that ignore_warnings accepts.
func (c *configured) tell(diags *diag.Diagnostics, messages lifecycle.Messages) {
	addMessages(diags, messages.Without(c.warnings.ignored))
}

// tellOnce is tell without what the command has already said of a subject: Terraform makes each plan again at apply.
func (c *configured) tellOnce(diags *diag.Diagnostics, subject string, messages lifecycle.Messages) {
	messages = messages.Without(c.warnings.ignored)
	// Connections that are unknown all look alike.
	if len(c.unknown) == 0 {
		messages = c.warnings.shown.Once(c.warnings.home+subject, messages)
	}
	addMessages(diags, messages)
}

// runningCommand names the Terraform process that has started the provider, or returns "" if it cannot.
// A process id alone would not do: in containers it is the same on every run.
func runningCommand() string {
	// Without the cookie a debugger or a test has started the provider, for any number of commands.
	if os.Getenv("TF_PLUGIN_MAGIC_COOKIE") == "" {
		return ""
	}
	pid := strconv.Itoa(os.Getppid())
	stat, statErr := os.ReadFile("/proc/" + pid + "/stat")
	boot, bootErr := os.ReadFile("/proc/sys/kernel/random/boot_id")
	// The start time is the 20th field after the program's name, which is in parentheses.
	const startTime = 19
	fields := strings.Fields(string(stat[strings.LastIndex(string(stat), ")")+1:]))
	if statErr == nil && bootErr == nil && len(fields) > startTime {
		return fmt.Sprintf("%s %s %s", pid, fields[startTime], boot)
	}
	// macOS and the BSDs have no /proc.
	started, err := exec.Command("/bin/ps", "-o", "lstart=", "-p", pid).Output()
	if err != nil || len(started) == 0 {
		return ""
	}
	return fmt.Sprintf("%s %s", pid, started)
}
