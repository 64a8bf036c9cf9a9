package forge

import (
	"context"
	"net/http"
	"regexp"
	"strings"
)

var number = regexp.MustCompile(`^\d+$`)

// Candidate is a token for a part of a forge. It may serve a GitLab project or group that is named by its number,
// which tells nothing of where that is.
type Candidate struct {
	Access
	// Covers reports whether the token is meant for a project's or a group's URL.
	Covers func(webURL string) bool
}

// accessByNumber asks GitLab where the numbered project or group is, and returns the candidate for that place.
func (e Endpoint) accessByNumber(ctx context.Context, access Access) Access {
	var unplaced []Access
	for _, candidate := range access.Candidates {
		candidate.Verify = true
		path := e.pathOfNumber(ctx, candidate.Access)
		if path == "" {
			unplaced = append(unplaced, candidate.Access)
		} else if candidate.Covers(strings.TrimSuffix(e.WebURL, e.number) + path) {
			return candidate.Access
		}
	}
	// With the only token, the query's own error says what is wrong.
	if len(access.Candidates) == 1 && len(unplaced) == 1 {
		return unplaced[0]
	}
	return access
}

// pathOfNumber returns "" if GitLab does not tell it to this login.
func (e Endpoint) pathOfNumber(ctx context.Context, access Access) string {
	transport, err := newTransport(e, access)
	if err != nil {
		return ""
	}
	defer transport.base.CloseIdleConnections()
	client, err := newGitLab(ctx, e.APIURL, &http.Client{Transport: transport})
	if err != nil {
		return ""
	}
	if e.isGroup {
		if group, _, err := client.Groups.GetGroup(e.number, nil); err == nil && group != nil {
			return group.FullPath
		}
	} else if project, _, err := client.Projects.GetProject(e.number, nil); err == nil && project != nil {
		return project.PathWithNamespace
	}
	return ""
}
