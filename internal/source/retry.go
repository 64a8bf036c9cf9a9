package source

import (
	"context"
	"errors"
	"net/http"
	"os"
	"regexp"
	"strconv"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source/web"
)

// These match what git, curl and ssh print.
var (
	failedStatus = regexp.MustCompile(`(?:returned error:|RPC failed; HTTP) ([45]\d\d)`)
	// failedConnect leaves out an unknown host and a missing route, which do not pass.
	failedConnect    = regexp.MustCompile(`(?i)connection (refused|timed out)|could(n't| not) connect to server`)
	brokenConnection = regexp.MustCompile(`(?i)rpc failed|early eof|unexpected disconnect|empty reply from server|` +
		`connection (reset|closed)|closed by remote host|remote end hung up|transfer closed|broken pipe|` +
		`(recv|send) failure|exchange_identification|non-properly terminated|gnutls recv error|in the pull function|` +
		`ssl_error_syscall|unexpected eof|not closed cleanly|are still expected`)
	tracedHeader = regexp.MustCompile(`(?i)<= Recv header: (retry-after|date): *([^\r\n]+)`)
)

// withRetries has a conversation, and has it again after a passing fault.
func (c *client) withRetries(ctx context.Context, remote address, s session, talk conversation) ([]byte, error) {
	if remote.scheme == schemeFile {
		output, err := talk(s)
		if causeOf(err) == causeOtherOwner && s.trustOwner(ctx, remote) {
			return talk(s)
		}
		return output, err
	}
	var output []byte
	var err error
	stopped := c.retrier.Do(ctx, remote.server(), func() *web.Fault {
		output, err = talk(s)
		return faultOf(err, s.takeTracedHeaders())
	})
	if stopped != nil {
		return nil, stopped
	}
	return output, err
}

// faultOf returns nil unless a run of git has failed in a way that may pass.
func faultOf(err error, header http.Header) *web.Fault {
	failed, ok := errors.AsType[*gitError](err)
	if !ok {
		return nil
	}
	if match := failedStatus.FindStringSubmatch(failed.stderr); match != nil {
		status, _ := strconv.Atoi(match[1])
		return web.FaultOfStatus(status, header)
	}
	isBroken := causeOf(err) == nil && brokenConnection.MatchString(failed.stderr)
	if isBroken || failedConnect.MatchString(failed.stderr) {
		return &web.Fault{}
	}
	return nil
}

// traceHeaders has git note the headers of its requests, which is the only way to learn of a Retry-After.
// Git leaves the login out. Without a place for the file, retries go by their own pace.
func (s *session) traceHeaders() {
	if path, err := s.file(""); err == nil {
		s.trace = path
		s.setEnv("GIT_TRACE_CURL="+path, "GIT_TRACE_CURL_NO_DATA=1")
	}
}

// takeTracedHeaders returns the last value of each header that a retry goes by, and empties the trace.
func (s *session) takeTracedHeaders() http.Header {
	header := http.Header{}
	trace, err := os.ReadFile(s.trace)
	if err != nil {
		return header
	}
	_ = os.Truncate(s.trace, 0) // an old Retry-After only makes the next wait longer
	for _, match := range tracedHeader.FindAllStringSubmatch(string(trace), -1) {
		header.Set(match[1], match[2])
	}
	return header
}
