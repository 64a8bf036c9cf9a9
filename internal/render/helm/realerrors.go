package helm

import (
	"regexp"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/intercept"
)

const realHint = "The details are hidden, as this render holds real secrets. " +
	"Check the sensitive values, and the Secrets that the chart looks up, against what the template expects there."

var (
	failedCall = regexp.MustCompile(`^error calling (\w+)`)
	faultKinds = []string{
		"nil pointer", "can't evaluate field", "wrong type for value",
		"wrong number of args", "invalid value", "range can't iterate",
	}
)

// kindOfFault takes no text from the cause but words that are known beforehand.
func kindOfFault(cause string) string {
	if match := failedCall.FindStringSubmatch(cause); match != nil && intercept.IsSprigFunction(match[1]) {
		return match[0]
	}
	for _, kind := range faultKinds {
		if strings.HasPrefix(cause, kind) {
			return kind
		}
	}
	return "the template fails"
}
