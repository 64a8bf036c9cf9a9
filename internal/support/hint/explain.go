package hint

import (
	"slices"
	"strings"
)

// Explain gives the causes of err, each once and only a few of those that are alike, and then the next steps.
func Explain(err error, moreSteps ...string) string {
	var causes, steps []string
	for _, one := range Abridge(Split(err)) {
		if cause := one.Error(); !slices.Contains(causes, cause) {
			causes = append(causes, cause)
		}
		if step := Of(one); step != "" && !slices.Contains(steps, step) {
			steps = append(steps, step)
		}
	}
	paragraphs := slices.Concat([]string{strings.Join(causes, "\n")}, steps, moreSteps)
	return strings.TrimSpace(strings.Join(paragraphs, "\n\n"))
}
