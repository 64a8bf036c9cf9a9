package source

import (
	"context"
	"errors"
	"slices"
	"strings"
)

// session is git set up for one remote, one login and one way to verify the server.
type session struct {
	url     string
	base    command
	secrets []string
	files   []*privateFile
	// trace is the file in which git notes HTTP headers, if any.
	trace string
	// uploadPack is the command that serves a file:// URL, if that is not git's default.
	uploadPack string
}

func (c *client) newSession(ctx context.Context, remote address, l login, t trust) (session, error) {
	s := session{url: remote.gitURL(), base: command{limits: c.limits}, secrets: []string{l.password, remote.password}}
	var err error
	if remote.isHTTP() {
		if l.password == "" {
			s.secrets = append(s.secrets, l.username)
		}
		if remote.password == "" {
			s.secrets = append(s.secrets, remote.user)
		}
		err = errors.Join(s.useHTTPLogin(remote, l), s.useTLSTrust(t))
		if program := c.askPass.programFor(remote); program != "" && l == (login{}) {
			s.useAskPass(program)
		}
		s.traceHeaders()
		// They are for HTTP, and must not reach the SSH settings below.
		l, t = login{}, trust{}
	}
	if err == nil {
		// Any URL may turn into an SSH one through insteadOf.
		err = s.useSSH(c.userSSHCommand(ctx), remote, l, t)
	}
	if err != nil {
		s.close()
	}
	return s, err
}

func (s *session) run(ctx context.Context, args ...string) ([]byte, error) {
	cmd := s.base
	cmd.args = args
	if s.uploadPack != "" {
		cmd.args = slices.Insert(slices.Clone(args), slices.Index(args, "--"), "--upload-pack="+s.uploadPack)
	}
	output, err := cmd.run(ctx)
	if failed, ok := errors.AsType[*gitError](err); ok {
		failed.secrets = s.secrets
	}
	return output, err
}

func (s *session) setEnv(variables ...string) { s.base.env = slices.Concat(s.base.env, variables) }

func (s *session) setConfig(settings ...string) {
	s.base.config = slices.Concat(s.base.config, settings)
}

// file returns a path from which git and ssh can read text until the session is closed.
func (s *session) file(text string) (string, error) {
	// OpenSSH rejects a key with Windows line ends, or without a last one.
	f, err := newPrivateFile(strings.ReplaceAll(strings.TrimSpace(text), "\r\n", "\n") + "\n")
	if err != nil {
		return "", err
	}
	s.files = append(s.files, f)
	return f.path, nil
}

func (s *session) close() {
	for _, f := range s.files {
		f.remove()
	}
}

func shellQuote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }
