// Package seed gives randomised tests their seed. The seed comes from the commit, so that a failure
// repeats on the same commit, and every new commit tries other cases.
//
// A property test calls [Rapid] before rapid.Check. Any other randomised test calls [Value].
package seed

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"sync"
	"testing"
)

// Variable is the environment variable that overrides the commit's seed.
const Variable = "GITOPS_TEST_SEED"

// outsideCheckout is the seed where git knows no commit, as in an unpacked archive.
const outsideCheckout = 1

// The directory is read at start-up, because tests change it.
var startDir, _ = os.Getwd()

var chosen = sync.OnceValues(func() (uint64, error) {
	return choose(os.Getenv(Variable), head())
})

// Value returns the seed, and logs how to repeat the run.
func Value(t testing.TB) uint64 {
	t.Helper()
	value, err := chosen()
	if err != nil {
		t.Fatal(err)
	}
	t.Logf("To repeat this run, set %s=%d.", Variable, value)
	return value
}

// Rapid gives the seed to pgregory.net/rapid, unless -rapid.seed or RAPID_SEED has given it another.
func Rapid(t testing.TB) {
	t.Helper()
	applied, err := applyToRapid()
	if err != nil {
		t.Fatal(err)
	}
	t.Logf("To repeat this run, pass -rapid.seed=%s.", applied)
}

// Rapid's seed is a flag of the whole process, so parallel tests must set it only once.
var applyToRapid = sync.OnceValues(func() (string, error) {
	const name = "rapid.seed"
	option := flag.Lookup(name)
	if option == nil {
		return "", fmt.Errorf("there is no flag -%s: the test must import pgregory.net/rapid", name)
	}
	if wasGiven(name) || os.Getenv("RAPID_SEED") != "" {
		return option.Value.String(), nil
	}
	value, err := chosen()
	if err != nil {
		return "", err
	}
	text := strconv.FormatUint(value, 10)
	return text, option.Value.Set(text)
})

func wasGiven(name string) bool {
	given := false
	flag.Visit(func(set *flag.Flag) { given = given || set.Name == name })
	return given
}

// head returns the commit that is checked out, or "".
func head() string {
	command := exec.Command("git", "rev-parse", "HEAD")
	command.Dir = startDir
	output, err := command.Output()
	if err != nil {
		return ""
	}
	return string(output)
}

// choose never returns 0 for a commit, because rapid takes 0 to mean a random seed.
func choose(override, commit string) (uint64, error) {
	if override != "" {
		value, err := strconv.ParseUint(override, 10, 64)
		if err != nil {
			return 0, fmt.Errorf("%s must be a whole number, not %q", Variable, override)
		}
		return value, nil
	}
	const digits = 12
	if len(commit) < digits {
		return outsideCheckout, nil
	}
	value, err := strconv.ParseUint(commit[:digits], 16, 64)
	return max(value, 1), err
}
