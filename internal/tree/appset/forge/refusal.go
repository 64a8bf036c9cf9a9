package forge

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// statusError is a reply of 400 or above.
type statusError struct {
	status  int
	request string
	message string
}

func (e *statusError) Error() string {
	text := fmt.Sprintf("the Git host answers %d to %s", e.status, e.request)
	if e.message != "" {
		text += fmt.Sprintf(": %.200q", e.message)
	}
	return text
}

func isNotFound(err error) bool {
	refusal, found := errors.AsType[*statusError](err)
	return found && refusal.status == http.StatusNotFound
}

// exists reads the outcome of a request for one thing.
func exists(err error) (bool, error) {
	if isNotFound(err) {
		return false, nil
	}
	return err == nil, err
}

func (t *transport) refusal(request *http.Request, status int, body []byte) error {
	var reply struct {
		Message string `json:"message"`
	}
	// Without a login, the server is any that a pull request has named, and its answer may be internal.
	if t.token != "" {
		// A proxy's page is no JSON, and adds nothing to the status.
		_ = json.Unmarshal(body, &reply)
		reply.Message = strings.ReplaceAll(reply.Message, t.token, "***")
	}
	err := &statusError{status: status, request: request.URL.RequestURI(), message: reply.Message}
	isDenied := status == http.StatusUnauthorized || status == http.StatusForbidden
	switch {
	case status >= http.StatusInternalServerError:
		return hint.With(err, "Try again when the Git host has recovered.")
	case t.token == "" && (isDenied || status == http.StatusNotFound):
		return hint.With(err,
			"Check the names. No token was sent: "+
				"if it is private, give one through tokenRef or the provider's repositories.")
	case isDenied:
		return hint.With(err, "Check that the token has not expired, and that it may read repositories and pull requests.")
	default:
		return hint.With(err, "Check the generator's names and settings, and that the token may see the repository.")
	}
}
