package hint

import (
	"errors"
	"fmt"
	"testing"
)

func TestExplainAbridgesErrorsThatAreAlike(t *testing.T) {
	numbered := func(name string, n int) (all error) {
		for i := range n {
			cause := With(Alike(fmt.Errorf("%s%d", name, i), "of "+name), "Mend %s.", name)
			all = errors.Join(all, fmt.Errorf("file: %w", cause))
		}
		return all
	}
	for name, c := range map[string]struct {
		err  error
		want string
	}{
		"a count does not stand for one": {numbered("a", 4), "file: a0\nfile: a1\nfile: a2\nfile: a3\n\nMend a."},
		"many":                           {numbered("a", 260), "file: a0\nfile: a1\nfile: a2\n257 more of a\n\nMend a."},
		"other causes stay": {
			errors.Join(numbered("a", 5), errors.New("x"), numbered("b", 1)),
			"file: a0\nfile: a1\nfile: a2\n2 more of a\nx\nfile: b0\n\nMend a.\n\nMend b.",
		},
		"unmarked errors all stay": {
			errors.Join(errors.New("1"), errors.New("2"), errors.New("3"), errors.New("4"), errors.New("5")), "1\n2\n3\n4\n5",
		},
	} {
		if got := Explain(c.err); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
