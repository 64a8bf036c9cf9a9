package forgeserver

import (
	"cmp"
	"maps"
	"net/http"
	"path"
	"slices"
	"strings"
)

const defaultBranch = "main"

// Repository is the content and settings of a repository. Its default branch is main.
type Repository struct {
	// Branches holds the paths of each branch's files. Without any, the repository is empty.
	Branches map[string][]string
	// Topics are, on Gitea, the labels for issues.
	Topics   []string
	Archived bool
	// SharedWith is a GitLab group that sees the project besides its own.
	SharedWith string
}

// PullRequest is a pull request, or GitLab's merge request.
type PullRequest struct {
	Number        int
	Title, Author string
	Branch        string
	// TargetBranch is main, and HeadSHA is SHA(Branch), unless stated.
	TargetBranch, HeadSHA string
	Labels                []string
	Closed                bool
}

type repository struct {
	Repository
	id       int
	fullName string
	pulls    []PullRequest
}

func (r *repository) owner() string { return path.Dir(r.fullName) }

func (r *repository) name() string { return path.Base(r.fullName) }

func (r *repository) branchNames() []string { return slices.Sorted(maps.Keys(r.Branches)) }

// SetRepository adds or changes "owner/name". On GitLab, the owner may be a subgroup.
func (s *Server) SetRepository(fullName string, content Repository) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.ensure(fullName).Repository = content
}

// SetPullRequests replaces those of "owner/name", and adds the repository if it is new.
func (s *Server) SetPullRequests(fullName string, pulls ...PullRequest) {
	pulls = slices.Clone(pulls)
	for i := range pulls {
		pulls[i].TargetBranch = cmp.Or(pulls[i].TargetBranch, defaultBranch)
		pulls[i].HeadSHA = cmp.Or(pulls[i].HeadSHA, SHA(pulls[i].Branch))
	}
	// Forges list the newest first.
	slices.SortFunc(pulls, func(a, b PullRequest) int { return b.Number - a.Number })
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.ensure(fullName).pulls = pulls
}

func (s *Server) ensure(fullName string) *repository {
	if found := s.find(func(r *repository) bool { return r.fullName == fullName }); len(found) > 0 {
		return found[0]
	}
	added := &repository{id: len(s.repositories) + 1, fullName: fullName}
	s.repositories = append(s.repositories, added)
	return added
}

func (s *Server) find(wanted func(*repository) bool) []*repository {
	return slices.DeleteFunc(slices.Clone(s.repositories), func(r *repository) bool { return !wanted(r) })
}

// pullsIn takes a query's state, in which GitLab says "opened" for "open".
func (r *repository) pullsIn(state string) []PullRequest {
	return slices.DeleteFunc(slices.Clone(r.pulls), func(pull PullRequest) bool {
		return state != "all" && pull.Closed == strings.HasPrefix(state, "open")
	})
}

// lookUp says what a path is at a branch or its commit.
func (r *repository) lookUp(ref, name string) (isFile, isDirectory bool) {
	for branch, files := range r.Branches {
		if ref == branch || ref == SHA(branch) {
			isBelow := func(file string) bool { return strings.HasPrefix(file, name+"/") }
			return slices.Contains(files, name), slices.ContainsFunc(files, isBelow)
		}
	}
	return false, false
}

type repositoryHandler func(http.ResponseWriter, *http.Request, *repository)

func replyBranch(describe func(string) fields) repositoryHandler {
	return func(w http.ResponseWriter, r *http.Request, repo *repository) {
		if name := r.PathValue("branch"); slices.Contains(repo.branchNames(), name) {
			reply(w, http.StatusOK, describe(name))
		} else {
			notFound(w)
		}
	}
}

func (s *Server) replyBranches(describe func(string) fields) repositoryHandler {
	return func(w http.ResponseWriter, r *http.Request, repo *repository) {
		s.replyPage(w, r, each(repo.branchNames(), describe))
	}
}

func (s *Server) httpsURL(repo *repository) string { return s.URL + "/" + repo.fullName + ".git" }

func (s *Server) sshURL(repo *repository) string { return "git@127.0.0.1:" + repo.fullName + ".git" }

func each[Item any](items []Item, describe func(Item) fields) []fields {
	described := make([]fields, len(items))
	for i, item := range items {
		described[i] = describe(item)
	}
	return described
}
