package lifecycle

import (
	"slices"
	"testing"
)

func TestAWarningIsShownOnceInEachCommand(t *testing.T) {
	dir := t.TempDir()
	messages := Messages{{IsError: true, Summary: "error"}, {Summary: "warning"}}
	for _, step := range []struct {
		name, command, subject string
		want                   Messages
	}{
		{"the plan", "first", "shop", messages},
		{"the plan at apply", "first", "shop", messages[:1]},
		{"another resource", "first", "blog", messages},
		{"the next command", "second", "shop", messages},
		{"a command without a name", "", "shop", messages},
		{"that command again", "", "shop", messages},
	} {
		shown := NewShown(dir, func() string { return step.command })
		if got := shown.Once(step.subject, messages); !slices.Equal(got, step.want) {
			t.Errorf("%s: got %+v", step.name, got)
		}
	}
}
