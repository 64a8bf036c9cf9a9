package source

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

const defaultSSHCommand = "ssh -o BatchMode=yes -o ConnectTimeout=30 -o ServerAliveInterval=30 -o ServerAliveCountMax=6"

var openSSHProgram = regexp.MustCompile(`^\s*(\S*[/\\])?ssh(\.exe)?\s`)

// userSSHCommand returns the command that the user has told git to use for SSH, if any.
func (c *client) userSSHCommand(ctx context.Context) string {
	c.findSSH.Do(func() {
		// Git fails if the key is not set. The answer is kept, so it must not depend on one caller's context.
		query := command{args: []string{outsideRepositories(), "config", "--get", "core.sshCommand"}}
		configured, _ := query.run(context.WithoutCancel(ctx))
		c.userSSH = cmp.Or(os.Getenv("GIT_SSH_COMMAND"), strings.TrimSpace(string(configured)))
		if program := os.Getenv("GIT_SSH"); c.userSSH == "" && program != "" {
			c.userSSH = shellQuote(program)
		}
	})
	return c.userSSH
}

func (s *session) useSSH(userCommand string, remote address, l login, t trust) error {
	options, err := s.sshOptions(remote, l, t)
	if err != nil {
		return err
	}
	var flags string
	for _, option := range options {
		flags += " -o " + shellQuote(option)
	}
	// OpenSSH keeps the first value of an option, so ours go before the user's.
	command := cmp.Or(userCommand, defaultSSHCommand)
	program := cmp.Or(strings.TrimRight(openSSHProgram.FindString(command), " \t"), command)
	s.setEnv("GIT_SSH_COMMAND=" + program + flags + command[len(program):])
	return nil
}

func (s *session) sshOptions(remote address, l login, t trust) ([]string, error) {
	var options []string
	if l.privateKey != "" {
		path, err := s.file(l.privateKey)
		if err != nil {
			return nil, err
		}
		options = append(options, "IdentityFile="+sshPath(path), "IdentitiesOnly=yes")
		if remote.user == "" && l.username != "" {
			options = append(options, "User="+l.username)
		}
	}
	switch {
	case t.insecure:
		options = append(options, "StrictHostKeyChecking=no", "UserKnownHostsFile=/dev/null",
			"GlobalKnownHostsFile=/dev/null")
	case t.knownHosts != "":
		path, err := s.file(t.knownHosts)
		if err != nil {
			return nil, err
		}
		options = append(options, "StrictHostKeyChecking=yes", "UserKnownHostsFile="+sshPath(path),
			"GlobalKnownHostsFile=/dev/null",
			"UpdateHostKeys=no", "VerifyHostKeyDNS=no", "NoHostAuthenticationForLocalhost=no")
	}
	if len(options) > 0 {
		// A shared connection was made with another key and another check of the host.
		options = append(options, "ControlPath=none")
	}
	return options, nil
}

func sshPath(path string) string {
	return `"` + strings.ReplaceAll(filepath.ToSlash(path), "%", "%%") + `"`
}
