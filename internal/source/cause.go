package source

import (
	"context"
	"errors"
	"regexp"
)

// cause is a known reason for which talking to a remote fails.
type cause struct {
	pattern  *regexp.Regexp // in what git, curl or ssh print
	text     string
	nextStep string
}

func newCause(pattern, text, nextStep string) *cause {
	return &cause{regexp.MustCompile("(?i)" + pattern), text, nextStep}
}

const (
	passwordHint = "Set `username` and `password` for this URL in the provider's `repositories`, " +
		"or check that they are valid and may read it."
	networkHint = "Check the host and port in `repo_url`, and that this machine can reach them."
)

var (
	causeNoSuchCommit = newCause(`not our ref|unadvertised object|no such remote ref|`+
		`couldn't find remote ref|want [0-9a-f]{40} not valid|cannot obtain needed object`,
		"the commit is missing", "Plan again.")
	causeRedirect = newCause(`returned error: 30[12378]|unable to update url base from redirection`,
		"the server redirects to something other than a repository, such as a sign-in page", passwordHint)
	causePasswordRefused = newCause(`authentication failed|could not read (username|password)|`+
		`unable to get password|returned error: 40[13]|access denied`,
		"authentication refused", passwordHint)
	causeUnusableKey = newCause(`(?s)load key .*(invalid format|libcrypto|passphrase).*permission denied`,
		"authentication refused: the private key cannot be read",
		"Set `ssh_private_key` to the text of a private key that has no passphrase.")
	causeKeyRefused = newCause(`permission denied \(|too many authentication failures|permission to \S+ denied`,
		"authentication refused",
		"Set `ssh_private_key` for this URL in the provider's `repositories`, "+
			"or check that the key may read it and has no passphrase.")
	causeNotRepository = newCause(`repository ('.*' )?not found|does not appear to be a git repository|`+
		`is this a git repository|returned error: 404|could not be found|no such repository`,
		"not a git repository, or not one that this login may see",
		"Check `repo_url`. If the repository is private, give its credentials in the provider's `repositories`.")
	causeOtherOwner = newCause(`dubious ownership`, "it belongs to another user",
		"If you trust that user, add the directory to git's safe.directory.")
	causeTimeout = newCause(`timed out|operation too slow|not responding`, "the server stopped answering, or never did",
		networkHint)

	// causes are tried in order, the more specific first.
	causes = []*cause{
		newCause(`remote host identification has changed`, "the host key differs from the known one",
			"If the server's key was changed on purpose, update `known_hosts` in the provider's `repositories`."),
		newCause(`host key verification failed`, "unknown host key",
			"Set `known_hosts` for this URL in the provider's `repositories` to the server's key, as ssh-keyscan prints it."),
		newCause(`error setting certificate|problem with the ssl ca cert|error adding trust anchors`,
			"the trusted certificates cannot be read",
			"Set `ca_certificate` for this URL in the provider's `repositories` to a certificate in PEM form."),
		newCause(`subject name.*match|sec_e_wrong_principal`, "untrusted certificate: it is for another host name",
			"Use the host name that the certificate was issued for in `repo_url`."),
		newCause(`certificate verif|ssl certificate|sec_e_untrusted_root`, "untrusted certificate",
			"Set `ca_certificate` for this URL in the provider's `repositories` to the authority that signed the "+
				"server's certificate."),
		newCause(`could not resolve (host|proxy)`, "the host name is unknown", networkHint),
		causeTimeout,
		newCause(`connection refused|couldn't connect to server|could not connect to server`,
			"connection refused", networkHint),
		newCause(`failed to connect|no route to host|network is unreachable`, "the host cannot be reached", networkHint),
		newCause(`transport '.*' not allowed`, "git's configuration rewrites the URL to a transport that is not supported",
			"Change the insteadOf rule that matches `repo_url`: only HTTPS, HTTP, SSH and file:// work."),
		newCause(`ssh: (command )?not found|cannot run ssh`, "ssh is not installed",
			"Install OpenSSH where Terraform runs, or use an https:// `repo_url`."),
		causeOtherOwner,
		causeNoSuchCommit, causeRedirect, causeUnusableKey, causeKeyRefused, causePasswordRefused, causeNotRepository,
	}
)

// causeOf returns nil for a failure that it does not know.
func causeOf(err error) *cause {
	var failed *gitError
	if !errors.As(err, &failed) {
		return nil
	}
	if errors.Is(err, errSilent) {
		return causeTimeout
	}
	for _, c := range causes {
		if c.pattern.MatchString(failed.stderr) {
			return c
		}
	}
	return nil
}

// isRefusal reports whether another login might do better. Hosts hide a private
// repository from those who may not read it, so "not found" counts.
func (c *cause) isRefusal() bool {
	switch c {
	case causePasswordRefused, causeKeyRefused, causeUnusableKey, causeNotRepository, causeRedirect:
		return true
	default:
		return false
	}
}

// isRemoteFault reports whether err is known to have nothing to do with the cache.
func isRemoteFault(err error) bool { return causeOf(err) != nil || errors.Is(err, ErrCommitGone) }

// isServerOutOfReach reports whether asking the server for something else would fail as err has.
func isServerOutOfReach(err error) bool {
	known := causeOf(err)
	return known != nil && known != causeNoSuchCommit || errors.Is(err, context.Canceled)
}
