package source

import (
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/gap"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source/web"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// noise is what git prints around the reason for a failure.
var noise = regexp.MustCompile(`^(Cloning into|Please make sure|and the repository|fatal: Could not read from remote|` +
	`hint:|Warning: Permanently|remote: (Total|Enumerating))|\d+% \(`)

var remoteLine = regexp.MustCompile(`(?m)^remote: .*`)

// explained is a failure in our own words. It wraps git's error, which causeOf still has to read.
type explained struct {
	error
	message string
}

func (e explained) Error() string { return e.message }

func (e explained) Unwrap() error { return e.error }

// explain words a failure to talk to remote, and adds the next step.
func explain(remote address, err error) error {
	if causeOf(err) != causeNoSuchCommit {
		err = gap.Unavailable(err)
	}
	known := causeOf(err)
	if known == nil {
		return hint.With(fmt.Errorf("cannot read %s: %w", remote, err),
			"Check `repo_url`, and that `git ls-remote` can read it from this machine.")
	}
	where := remote.String()
	if redirected, ok := errors.AsType[*redirectedError](err); ok {
		where += ", which redirects to " + redirected.target.String()
	}
	if known == causeNotRepository && remote.scheme == schemeFile {
		return hint.With(explained{err, fmt.Sprintf("cannot read %s: not a git repository", where)},
			"Set `repo_url` to the top directory of a repository, or leave out file:// to read a plain directory.")
	}
	return hint.With(explained{err, fmt.Sprintf("cannot read %s: %s", where, known.text)}, "%s", known.nextStep)
}

// summarize returns the first two lines of git's output that say something, without secrets.
func summarize(stderr string, fallback error, secrets []string) string {
	for _, secret := range secrets {
		if secret != "" {
			stderr = strings.ReplaceAll(stderr, secret, "***")
		}
	}
	// git repeats the body of an HTTP error. A pull request may have named any server, to see what that answers.
	if strings.Contains(stderr, "returned error: ") {
		stderr = remoteLine.ReplaceAllString(stderr, "")
	}
	lines := strings.FieldsFunc(web.WithoutLogins(stderr), unicode.IsControl)
	saysNothing := func(line string) bool { return strings.TrimSpace(line) == "" || noise.MatchString(line) }
	lines = slices.DeleteFunc(lines, saysNothing)
	if len(lines) == 0 {
		return fallback.Error()
	}
	lines = lines[:min(2, len(lines))]
	for i, line := range lines {
		lines[i] = strings.TrimSpace(strings.TrimPrefix(strings.TrimPrefix(line, "fatal: "), "error: "))
	}
	return strings.Join(lines, "; ")
}

// failure is an error that matches all that its cause matches, except fs.ErrNotExist.
// Callers take that to mean that a file is not in the commit, and prune its objects; a
// missing cache directory or program must not pass for it.
type failure struct{ cause error }

func asFailure(err error) error {
	if err == nil {
		return nil
	}
	return failure{err}
}

func (f failure) Error() string { return f.cause.Error() }

func (f failure) Is(target error) bool {
	return !errors.Is(target, fs.ErrNotExist) && errors.Is(f.cause, target)
}

func (f failure) As(target any) bool { return errors.As(f.cause, target) }
