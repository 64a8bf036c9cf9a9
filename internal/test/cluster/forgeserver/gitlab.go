package forgeserver

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

func (s *Server) routeGitLab() {
	describeBranch := func(name string) fields { return fields{"name": name, "commit": fields{"id": SHA(name)}} }
	s.routes.HandleFunc("GET /api/v4/groups/{group}/projects", s.replyProjects)
	s.routeProject("", func(w http.ResponseWriter, _ *http.Request, repo *repository) {
		reply(w, http.StatusOK, fields{"id": repo.id, "path_with_namespace": repo.fullName})
	})
	s.routeProject("/merge_requests", s.replyMergeRequests)
	s.routeProject("/repository/branches", s.replyBranches(describeBranch))
	s.routeProject("/repository/branches/{branch}", replyBranch(describeBranch))
	s.routeProject("/repository/files/{path}", func(w http.ResponseWriter, r *http.Request, repo *repository) {
		if isFile, _ := repo.lookUp(r.URL.Query().Get("ref"), r.PathValue("path")); isFile {
			reply(w, http.StatusOK, fields{"file_path": r.PathValue("path")})
		} else {
			notFound(w)
		}
	})
	s.routeProject("/repository/tree", func(w http.ResponseWriter, r *http.Request, repo *repository) {
		ref := cmp.Or(r.URL.Query().Get("ref"), defaultBranch)
		if _, isDirectory := repo.lookUp(ref, r.URL.Query().Get("path")); isDirectory {
			s.replyPage(w, r, []fields{{"type": "blob"}})
		} else {
			notFound(w)
		}
	})
}

func (s *Server) routeProject(pattern string, handle repositoryHandler) {
	s.routes.HandleFunc("GET /api/v4/projects/{id}"+pattern, func(w http.ResponseWriter, r *http.Request) {
		id := r.PathValue("id")
		found := s.find(func(repo *repository) bool { return repo.fullName == id || strconv.Itoa(repo.id) == id })
		if len(found) > 0 {
			handle(w, r, found[0])
		} else {
			notFound(w)
		}
	})
}

func (s *Server) replyProjects(w http.ResponseWriter, r *http.Request) {
	group, query := r.PathValue("group"), r.URL.Query()
	isBelow := func(repo *repository) bool { return strings.HasPrefix(repo.fullName, group+"/") }
	if len(s.find(isBelow)) == 0 {
		notFound(w)
		return
	}
	projects := s.find(func(repo *repository) bool {
		inSubgroup := query.Get("include_subgroups") == "true" && isBelow(repo)
		isShared := query.Get("with_shared") != "false" && repo.SharedWith == group
		inGroup := repo.owner() == group || inSubgroup || isShared
		matchesTopic := !query.Has("topic") || slices.Contains(repo.Topics, query.Get("topic"))
		matchesArchived := !query.Has("archived") || query.Get("archived") == strconv.FormatBool(repo.Archived)
		return inGroup && matchesTopic && matchesArchived
	})
	s.replyPage(w, r, each(projects, func(repo *repository) fields {
		return fields{
			"id":                  repo.id,
			"path":                repo.name(),
			"path_with_namespace": repo.fullName,
			"namespace":           fields{"full_path": repo.owner()},
			"http_url_to_repo":    s.httpsURL(repo),
			"ssh_url_to_repo":     s.sshURL(repo),
			"default_branch":      defaultBranch,
			"topics":              repo.Topics,
			"archived":            repo.Archived,
			"empty_repo":          len(repo.Branches) == 0,
		}
	}))
}

func (s *Server) replyMergeRequests(w http.ResponseWriter, r *http.Request, repo *repository) {
	pulls := repo.pullsIn(cmp.Or(r.URL.Query().Get("state"), "all"))
	for label := range strings.FieldsFuncSeq(r.URL.Query().Get("labels"), func(c rune) bool { return c == ',' }) {
		pulls = slices.DeleteFunc(pulls, func(pull PullRequest) bool { return !slices.Contains(pull.Labels, label) })
	}
	s.replyPage(w, r, each(pulls, func(pull PullRequest) fields {
		return fields{
			"id":            1000 + pull.Number,
			"iid":           pull.Number,
			"title":         pull.Title,
			"author":        fields{"username": pull.Author},
			"source_branch": pull.Branch,
			"target_branch": pull.TargetBranch,
			"sha":           pull.HeadSHA,
			"labels":        pull.Labels,
		}
	}))
}
