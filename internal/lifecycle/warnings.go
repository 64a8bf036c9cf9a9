package lifecycle

import (
	"fmt"
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/warncode"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// Warn adds one message for each code. Terraform would show only the first of several warnings with one summary, so
// the summary names the application, and the details are joined.
func (m *Messages) Warn(warnings []tree.Warning) {
	var codes []warncode.Code
	byCode := map[warncode.Code][]tree.Warning{}
	for _, warning := range warnings {
		code, detail := warning.Code.Refine(warning.Detail)
		warning.Detail = detail
		if byCode[code] == nil {
			codes = append(codes, code)
		}
		byCode[code] = append(byCode[code], warning)
	}
	for _, code := range codes {
		*m = append(*m, joinWarnings(code, byCode[code]))
	}
}

// WarnOf adds a warning about one application, if there are any details.
func (m *Messages) WarnOf(path string, code warncode.Code, details ...string) {
	var warnings []tree.Warning
	for _, detail := range details {
		warnings = append(warnings, tree.Warning{Path: path, Code: code, Detail: detail})
	}
	m.Warn(warnings)
}

// WarnOfRun adds a warning that is about no application.
func (m *Messages) WarnOfRun(code warncode.Code, detail string) {
	*m = append(*m, Message{Code: code, Summary: code.Label(code.Summary()), Detail: detail})
}

// Without returns the messages that have none of these codes. It keeps every warning that may not be accepted.
func (m Messages) Without(ignored []warncode.Code) Messages {
	return slices.DeleteFunc(slices.Clone(m), func(message Message) bool {
		return message.Code.IsAcceptable() && slices.Contains(ignored, message.Code)
	})
}

// joinWarnings gives each detail once, however many applications of a tree have it.
func joinWarnings(code warncode.Code, warnings []tree.Warning) Message {
	var paths, details []string
	pathsOf := map[string][]string{}
	for _, warning := range warnings {
		if pathsOf[warning.Detail] == nil {
			details = append(details, warning.Detail)
		}
		paths = appendNew(paths, warning.Path)
		pathsOf[warning.Detail] = appendNew(pathsOf[warning.Detail], warning.Path)
	}
	subject := fmt.Sprintf("application %q", paths[0])
	if len(paths) > 1 {
		subject += fmt.Sprintf(" and %d more", len(paths)-1)
		details = underTheirPaths(details, pathsOf)
	}
	summary := code.Label(code.Summary() + " (" + subject + ")")
	return Message{Code: code, Summary: summary, Detail: strings.Join(details, "\n")}
}

// underTheirPaths returns details as lines, under headings that name the applications which have them.
func underTheirPaths(details []string, pathsOf map[string][]string) (lines []string) {
	var headings []string
	under := map[string][]string{}
	for _, detail := range details {
		heading := "In " + strings.Join(pathsOf[detail], ", ") + ":"
		headings = appendNew(headings, heading)
		under[heading] = append(under[heading], detail)
	}
	for _, heading := range headings {
		lines = append(lines, heading)
		lines = append(lines, under[heading]...)
	}
	return lines
}

func appendNew(list []string, text string) []string {
	if slices.Contains(list, text) {
		return list
	}
	return append(list, text)
}
