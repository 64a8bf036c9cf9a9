package session

import "testing"

func TestProgressHasNoHashOfASecret(t *testing.T) {
	var last string
	tracker := startProgress("shop", func(line string) { last = line })
	tracker.End(`secret "db-hf678c7m2b" not found`)
	if want := `shop: secret "db-(sensitive)" not found`; last != want {
		t.Errorf("got %q, want %q", last, want)
	}
}
