package intercept

import (
	"regexp"
	"strings"
	"text/template/parse"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/splice"
)

const keyPattern = `["']?([\w./-]+)["']?`

var (
	// The first and the last action of a line's start may be cut off.
	actions = regexp.MustCompile(`\{\{.*?(\}\}|$)|^[^{]*\}\}`)
	// The key of a YAML mapping, or of a configuration file within one.
	lineKey = regexp.MustCompile(`^\s*(?:-\s+)*` + keyPattern + `\s*(?::(?:\s|$)|=)`)
	// In a flow mapping, the nearest key counts, not the first.
	flowStart = regexp.MustCompile(`^\s*(?:-\s+)*(?:` + keyPattern + `:\s+)?[{\[]`)
	flowKey   = regexp.MustCompile(`.*[{,]\s*` + keyPattern + `:`)
)

// labelOf returns what the action at a position assigns to: an entry through
// set, a variable, or the key on its line. It is "" if there is none.
func labelOf(text string, at parse.Pos, pipe *parse.PipeNode) string {
	if pipe != nil && len(pipe.Decl) > 0 {
		if command := pipe.Cmds[0]; splice.CalledFunction(command) == "set" && len(command.Args) > 2 {
			if key, ok := command.Args[2].(*parse.StringNode); ok {
				return key.Text
			}
		}
		return pipe.Decl[len(pipe.Decl)-1].Ident[0]
	}
	line := actions.ReplaceAllString(text[strings.LastIndexByte(text[:at], '\n')+1:at], "")
	if flowStart.MatchString(line) {
		if match := flowKey.FindStringSubmatch(line); match != nil {
			return match[1]
		}
	}
	if match := lineKey.FindStringSubmatch(line); match != nil {
		return match[1]
	}
	return ""
}
