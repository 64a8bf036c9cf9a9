package cluster

import (
	"context"
	"errors"
	"testing"
)

func TestAGuardStopsOnlyTheWritesOfItsAccess(t *testing.T) {
	errLost := errors.New("lost")
	agree := func(context.Context) error { return nil }
	refuse := func(context.Context) error { return errLost }
	plain := NewFleet(Connection{Host: "127.0.0.1:1"}, nil).Access()
	for name, c := range map[string]struct {
		access Access
		want   error
	}{
		"no guard":            {plain, nil},
		"a guard that agrees": {plain.Guarded(agree), nil},
		"the first refuses":   {plain.Guarded(refuse).Guarded(agree), errLost},
		"the second refuses":  {plain.Guarded(agree).Guarded(refuse), errLost},
	} {
		client, err := c.access.Client(t.Context(), Home)
		if err != nil {
			t.Fatal(err)
		}
		var isSent bool
		// The context has never been near the guard.
		err = client.Write(context.Background(), func() error {
			isSent = true
			return nil
		})
		if !errors.Is(err, c.want) || isSent != (c.want == nil) {
			t.Errorf("%s: got %v and sent %t, want %v", name, err, isSent, c.want)
		}
		if err := client.Read(t.Context(), func() error { return nil }); err != nil {
			t.Errorf("%s: a read gives %v", name, err)
		}
	}
}
