package limit

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"testing"
	"testing/fstest"
	"time"

	"go.yaml.in/yaml/v3"
)

func hasAlias(node *yaml.Node) bool {
	return node.Kind == yaml.AliasNode || slices.ContainsFunc(node.Content, hasAlias)
}

// The short cut never passes over an alias that the parser would follow.
func FuzzAliases(f *testing.F) {
	for _, seed := range []string{"a: &x 1\nb: *x", "[&a-b_1 [], *a-b_1]", "a: b && c * d", "? &k k\n: *k", "a: &a [*a]", "\xff\xfe[\x00&\x00a\x00 \x00,\x00*\x00a\x00]\x00"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		var document yaml.Node
		if yaml.Unmarshal(text, &document) == nil && hasAlias(&document) && !mayHaveAliases(text) {
			t.Error("an alias is missed")
		}
		if err := CheckYAML(text); err != nil && !errors.Is(err, ErrExceeded) && !errors.Is(err, ErrAnchorLoop) {
			t.Errorf("bad syntax is not left to the parser: %v", err)
		}
	})
}

func TestWorkThatCannotBeStoppedIsLeftBehind(t *testing.T) {
	stuck := make(chan struct{})
	defer close(stuck)
	_, err := InTime(WithBudget(t.Context(), Budget{Time: time.Millisecond}), func(context.Context) (int, error) {
		<-stuck
		return 1, nil
	})
	if !errors.Is(err, ErrExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestListingIsCounted(t *testing.T) {
	files := new(Reading).Listing(fstest.MapFS{"a": {}})
	listed := 0
	for ; listed <= SourceEntries; listed++ {
		if _, err := fs.ReadDir(files, "."); errors.Is(err, ErrExceeded) {
			break
		}
	}
	if listed != SourceEntries/2 {
		t.Errorf("a directory and its one file are listed %d times", listed)
	}
}
