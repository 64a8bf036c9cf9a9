package provider

import (
	"os"
	"slices"
	"strings"
)

// SilenceUnreadLogs turns the SDK's logging off unless the user has asked for a log. It would
// otherwise write every trace line, for Terraform to parse and to drop.
func SilenceUnreadLogs() {
	isAsked := func(variable string) bool {
		return strings.HasPrefix(variable, "TF_LOG") && !strings.HasSuffix(variable, "=")
	}
	if !slices.ContainsFunc(os.Environ(), isAsked) {
		_ = os.Setenv("TF_LOG_SDK", "off")
		_ = os.Setenv("TF_LOG_PROVIDER_GITOPS", "off")
	}
}
