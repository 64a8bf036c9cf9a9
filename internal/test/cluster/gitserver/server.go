// Package gitserver serves real git repositories on 127.0.0.1, over HTTPS and SSH.
package gitserver

import (
	"crypto/rand"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"sync"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/loopbackcert"
)

// Server serves the repositories made through it. It is safe for concurrent use.
type Server struct {
	// CACertificate verifies the HTTPS server, in PEM.
	CACertificate string
	// Username and Password open private repositories over HTTPS.
	Username string
	Password string
	// SSHPrivateKey opens every repository over SSH, in OpenSSH's format.
	SSHPrivateKey string
	// KnownHosts verifies the SSH server, as a known_hosts file.
	KnownHosts string

	dir          string
	gitPath      string
	httpsAddress string
	sshAddress   string
	stoppers     []func()

	mutex sync.Mutex
	repos map[string]*Repo // by URL path, "/<name>.git"
}

// Start serves on two free ports, and keeps the repositories under dir.
func Start(dir string) (*Server, error) { return StartOn(dir, loopbackcert.Loopback) }

// StartOn is like Start, and serves HTTPS on another address of this machine.
func StartOn(dir string, address net.IP) (*Server, error) {
	gitPath, err := exec.LookPath("git")
	if err != nil {
		return nil, fmt.Errorf("the git server needs git: %w", err)
	}
	dir, err = filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	s := &Server{Username: "tester", Password: rand.Text(), dir: dir, gitPath: gitPath, repos: map[string]*Repo{}}
	if err := s.startHTTPS(address); err != nil {
		return nil, fmt.Errorf("serving git over HTTPS: %w", err)
	}
	if err := s.startSSH(); err != nil {
		s.Stop()
		return nil, fmt.Errorf("serving git over SSH: %w", err)
	}
	return s, nil
}

// Stop closes both ports and their connections. The repositories stay on disk.
func (s *Server) Stop() {
	for _, stop := range s.stoppers {
		stop()
	}
}

// ShortcutConfig is a section of a git configuration, with which git reads each ShortcutURL from disk.
// That takes a fraction of the CPU time of HTTPS.
func (s *Server) ShortcutConfig() string {
	onDisk := url.URL{Scheme: "file", Path: filepath.ToSlash(s.dir)}
	return fmt.Sprintf("[url %q]\ninsteadOf = %s\n", onDisk.String(), s.shortcutRoot())
}

func (s *Server) shortcutRoot() string { return "https://" + s.httpsAddress + "/on-disk" }

// repoAt returns the repository served at a URL path, or nil.
func (s *Server) repoAt(urlPath string) *Repo {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.repos[urlPath]
}

func (s *Server) caPath() string { return filepath.Join(s.dir, ".gitserver-ca.pem") }

// gitEnv is the whole environment of every git that the server runs, so that
// neither the user's configuration nor a hook's GIT_DIR reaches it.
func (s *Server) gitEnv() []string {
	settings := [][2]string{
		{"user.name", "Test Author"},
		{"user.email", "author@example.com"},
		{"protocol.file.allow", "always"}, // for submodules
		{"uploadpack.allowFilter", "true"},
		{"uploadpack.allowReachableSHA1InWant", "true"},
		{"maintenance.auto", "false"}, // it would outlive the test, in the background
		{"gc.auto", "0"},
		{"core.fsync", "none"}, // nothing has to survive a crash
	}
	env := []string{
		"PATH=" + os.Getenv("PATH"),
		"HOME=" + s.dir,
		"GIT_CONFIG_NOSYSTEM=1",
		"GIT_TERMINAL_PROMPT=0",
		"GIT_EDITOR=true",
		"GIT_SSL_CAINFO=" + s.caPath(),
		fmt.Sprintf("GIT_CONFIG_COUNT=%d", len(settings)),
	}
	for i, setting := range settings {
		env = append(env,
			fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, setting[0]),
			fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", i, setting[1]))
	}
	return env
}
