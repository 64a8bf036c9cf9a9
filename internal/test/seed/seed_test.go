package seed

import "testing"

func TestChoose(t *testing.T) {
	const commit = "0000000000ff7c1f0e8a4b6d9c2e5a7b3d1f8e60\n"
	for name, c := range map[string]struct {
		override, commit string
		want             uint64
		fails            bool
	}{
		"the start of the commit":    {commit: commit, want: 255},
		"a commit of zeros is not 0": {commit: "0000000000000000", want: 1},
		"outside a checkout":         {want: outsideCheckout},
		"the variable wins":          {override: "42", commit: commit, want: 42},
		"the variable is no number":  {override: "latest", commit: commit, fails: true},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := choose(c.override, c.commit)
			if got != c.want || (err != nil) != c.fails {
				t.Errorf("got %d and %v, want %d (an error: %t)", got, err, c.want, c.fails)
			}
		})
	}
}
