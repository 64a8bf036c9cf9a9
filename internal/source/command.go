package source

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/limit"
)

var errGitMissing = errors.New("git is not installed, or not on PATH")

// fixedConfig overrides whatever of the user's configuration would start background
// work, run hooks, prompt, or change how objects arrive.
var fixedConfig = []string{
	"gc.auto=0", "maintenance.auto=false", "fetch.writeCommitGraph=false",
	"core.hooksPath=" + os.DevNull, "core.longpaths=true",
	"credential.interactive=false",
	"clone.rejectShallow=false",
	"fetch.unpackLimit=1",
	"protocol.version=2", // earlier versions do not serve a commit by its name
	// These end a stalled download even if this process is no longer there to do it.
	"http.lowSpeedLimit=1", "http.lowSpeedTime=180",
}

var fixedEnv = []string{
	"GIT_ALLOW_PROTOCOL=https:http:ssh:file",
	"GIT_TERMINAL_PROMPT=0", "GIT_ASKPASS=", "SSH_ASKPASS_REQUIRE=never", "GCM_INTERACTIVE=never",
	"GIT_NO_REPLACE_OBJECTS=1", "GIT_DEFAULT_HASH=sha1", "GIT_DEFAULT_REF_FORMAT=files",
	"LC_ALL=C", "LANGUAGE=", // failures are told apart by their English text
}

// droppedEnv would point git at another repository, as when Terraform runs from a git hook.
var droppedEnv = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_PREFIX",
	"GIT_INTERNAL_SUPER_PREFIX", "GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH",
	"GIT_NAMESPACE", "GIT_GRAFT_FILE", "GIT_SHALLOW_FILE", "GIT_REPLACE_REF_BASE", "GIT_CONFIG", "GIT_FLUSH",
	"GIT_REDIRECT_STDIN", "GIT_REDIRECT_STDOUT", "GIT_REDIRECT_STDERR",
}

// outsideRepositories is the option that keeps git from using the configuration of a
// repository that Terraform happens to run in.
func outsideRepositories() string { return "--git-dir=" + filepath.Join(os.DevNull, "none") }

// command is one run of git.
type command struct {
	args   []string
	config []string // key=value; visible to other users, so never a secret
	env    []string // NAME=value, or NAME alone to unset it
	input  string
	limits limits
}

// gitError is a run of git that failed.
type gitError struct {
	err    error
	stderr string // may hold secrets; Error does not
	// secrets are removed from the message.
	secrets []string
}

func (e *gitError) Error() string { return "git: " + summarize(e.stderr, e.err, e.secrets) }

func (e *gitError) Unwrap() error { return e.err }

func (c command) build(ctx context.Context) *exec.Cmd {
	var args []string
	for _, setting := range slices.Concat(fixedConfig, c.config) {
		args = append(args, "-c", setting)
	}
	cmd := exec.CommandContext(ctx, "git", append(args, c.args...)...)
	cmd.Env = c.environment()
	// A shared SSH connection or a credential daemon may hold git's output open.
	cmd.WaitDelay = time.Second
	Detach(cmd)
	return cmd
}

func (c command) environment() []string {
	env := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		tracing := strings.HasPrefix(name, "GIT_TRACE") || name == "GIT_CURL_VERBOSE" // can print secrets
		return tracing || slices.Contains(droppedEnv, name) || slices.Contains(c.env, name)
	})
	for _, variable := range slices.Concat(fixedEnv, c.env) {
		if strings.Contains(variable, "=") {
			env = append(env, variable)
		}
	}
	return env
}

func (c command) run(ctx context.Context) ([]byte, error) {
	watched, watchdog := watch(ctx, c.limits)
	defer watchdog.stop()

	var stdout capped
	var stderr tail
	cmd := c.build(watched)
	if c.input != "" {
		cmd.Stdin = strings.NewReader(c.input)
	}
	cmd.Stdout, cmd.Stderr = watchdog.fedBy(&stdout), watchdog.fedBy(&stderr)
	err := cmd.Run()
	switch {
	case stdout.isFull:
		return nil, limit.Exceeded("git lists more than %s of files or refs", limit.MiB(limit.GitListing))
	case err == nil, errors.Is(err, exec.ErrWaitDelay):
		return stdout.data.Bytes(), nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case watched.Err() != nil:
		return nil, &gitError{err: errSilent}
	case errors.Is(err, exec.ErrNotFound):
		return nil, hint.With(errGitMissing,
			"Install git 2.30 or later where Terraform runs, or set `repo_url` to a plain directory.")
	default:
		return nil, &gitError{err: err, stderr: string(stderr)}
	}
}

// capped ends a listing that is too long. A dozen trees that each repeat the next make billions of files.
type capped struct {
	data   bytes.Buffer
	isFull bool
}

func (c *capped) Write(p []byte) (int, error) {
	if c.data.Len()+len(p) > limit.GitListing {
		c.isFull = true
		return 0, io.ErrShortWrite
	}
	return c.data.Write(p)
}

// tail keeps the end of what is written to it: progress reports have no bound.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	const kept = 64 << 10
	*t = append(*t, p...)
	*t = (*t)[max(0, len(*t)-kept):]
	return len(p), nil
}
