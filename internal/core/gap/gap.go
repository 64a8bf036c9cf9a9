// Package gap is how any layer says that something was not compared, so that silence can mean "compared and equal".
//
// A layer that can go on without a part returns a Gap beside its result: in render.Result.Gaps, in
// appset.Result.Gaps, or through the tree's node. They all end in tree.Tree.Gaps. A plan prints each as a
// warning, and diff lists them under "Not compared".
//
// A layer that cannot go on returns an error. That fails a plan, and diff turns it into a Gap of the whole
// application. See Unavailable for an error that is no fault of the sources.
package gap

import (
	"errors"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// Gap is something that a render has left out, or could not see.
type Gap struct {
	// Path is that of the application or the set. The tree fills it in.
	Path string
	// Part names what is left out, such as a file or "generators[0].plugin". It is empty for the whole application.
	Part string
	// Reason says why, and Remedy how to have it compared. Remedy is whole sentences, and may be empty.
	Reason, Remedy string
	// Reads holds the files and directories that the part reads, from the root of their repository.
	// Without any, it may read whatever its application may.
	Reads []string
	// Changed holds those of its files that differ between the two sides. Only diff knows them, and fills them in.
	Changed []string
}

// Of returns the Gap that an error leaves, with the error's next step as the remedy.
func Of(part string, err error) Gap {
	return Gap{Part: part, Reason: err.Error(), Remedy: hint.Of(err)}
}

// String is the part, the reason and the remedy.
func (g Gap) String() string {
	text := strings.TrimSuffix(g.Reason, ".") + "."
	if g.Part != "" {
		text = g.Part + ": " + text
	}
	return strings.TrimSpace(text + " " + g.Remedy)
}

type unavailable struct{ error }

func (u unavailable) Unwrap() error { return u.error }

// Unavailable marks an error that comes from what this run lacks, such as the network, a login, a plugin or
// a permission, and not from a fault in the sources. diff does not blame such an error on the change.
// A nil err stays nil.
func Unavailable(err error) error {
	if err == nil {
		return nil
	}
	return unavailable{err}
}

// IsUnavailable reports whether Unavailable has marked err.
func IsUnavailable(err error) bool {
	_, isMarked := errors.AsType[unavailable](err)
	return isMarked
}
