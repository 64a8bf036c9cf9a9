package gitserver

import (
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
)

// Repo is a repository with a work tree. Clients are served from that very
// repository, so they see every change at once.
type Repo struct {
	server   *Server
	urlPath  string
	private  bool
	fetches  atomic.Int64
	listings atomic.Int64
}

// NewRepo makes a repository on branch main that HTTPS clients read without a
// password. One that an earlier server left in the directory keeps its history.
func (s *Server) NewRepo(name string) (*Repo, error) { return s.newRepo(name, false) }

// NewPrivateRepo is like NewRepo, but HTTPS clients need Username and Password.
func (s *Server) NewPrivateRepo(name string) (*Repo, error) { return s.newRepo(name, true) }

func (s *Server) newRepo(name string, private bool) (*Repo, error) {
	if !filepath.IsLocal(name) {
		return nil, fmt.Errorf("repository name %q is not a relative path within the server's directory", name)
	}
	r := &Repo{server: s, urlPath: "/" + name + ".git", private: private}

	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.repos[r.urlPath] != nil {
		return nil, fmt.Errorf("repository %q exists already", name)
	}
	if err := os.MkdirAll(r.Dir(), 0o755); err != nil {
		return nil, err
	}
	if _, err := r.Git("init", "--initial-branch=main", "--template="); err != nil {
		return nil, err
	}
	s.repos[r.urlPath] = r
	return r, nil
}

// Dir is the work tree.
func (r *Repo) Dir() string { return filepath.Join(r.server.dir, filepath.FromSlash(r.urlPath)) }

// HTTPSURL is the repository's address on the HTTPS server.
func (r *Repo) HTTPSURL() string {
	return (&url.URL{Scheme: "https", Host: r.server.httpsAddress, Path: r.urlPath}).String()
}

// SSHURL is the repository's address on the SSH server.
func (r *Repo) SSHURL() string {
	return (&url.URL{Scheme: "ssh", User: url.User("git"), Host: r.server.sshAddress, Path: r.urlPath}).String()
}

// FileURL is the repository's address on disk.
func (r *Repo) FileURL() string {
	return (&url.URL{Scheme: "file", Path: filepath.ToSlash(r.Dir())}).String()
}

// ShortcutURL is an HTTPS URL that a git with the server's ShortcutConfig reads from disk.
func (r *Repo) ShortcutURL() string { return r.server.shortcutRoot() + r.urlPath }

// Fetches counts the HTTPS requests that asked for a pack.
func (r *Repo) Fetches() int { return int(r.fetches.Load()) }

// Listings counts the lists of refs sent over HTTPS. A fetch by name needs one too.
func (r *Repo) Listings() int { return int(r.listings.Load()) }

// Commit writes files, removes paths, and commits the whole work tree on the
// checked-out branch, even if nothing changed.
func (r *Repo) Commit(files map[string]string, remove ...string) (sha string, err error) {
	if err := r.edit(files, remove); err != nil {
		return "", err
	}
	if _, err := r.Git("add", "--all", "--force"); err != nil {
		return "", err
	}
	if _, err := r.Git("commit", "--allow-empty", "--message=Update files"); err != nil {
		return "", err
	}
	return r.Git("rev-parse", "HEAD")
}

func (r *Repo) edit(files map[string]string, remove []string) error {
	tree, err := os.OpenRoot(r.Dir())
	if err != nil {
		return err
	}
	defer func() { _ = tree.Close() }()
	for name, content := range files {
		if err := tree.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			return err
		}
		if err := tree.WriteFile(name, []byte(content), 0o644); err != nil {
			return err
		}
	}
	for _, name := range remove {
		if err := tree.RemoveAll(name); err != nil {
			return err
		}
	}
	return nil
}

// Git runs git in the work tree and returns its trimmed standard output.
func (r *Repo) Git(args ...string) (string, error) {
	var stderr strings.Builder
	command := exec.Command(r.server.gitPath, args...)
	command.Dir = r.Dir()
	command.Env = r.server.gitEnv()
	command.Stderr = &stderr
	output, err := command.Output()
	if err != nil {
		complaint := strings.TrimSpace(stderr.String() + string(output))
		return "", fmt.Errorf("git %s: %w: %s", strings.Join(args, " "), err, complaint)
	}
	return strings.TrimSpace(string(output)), nil
}

// Remove deletes the repository. Its URLs then answer "not found".
func (r *Repo) Remove() error {
	r.server.mutex.Lock()
	defer r.server.mutex.Unlock()
	delete(r.server.repos, r.urlPath)
	return os.RemoveAll(r.Dir())
}
