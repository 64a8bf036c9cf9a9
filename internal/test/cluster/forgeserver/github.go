package forgeserver

import (
	"cmp"
	"net/http"
	"path"
)

// routeGitHub serves the paths of GitHub Enterprise Server.
func (s *Server) routeGitHub() {
	describeBranch := func(name string) fields { return fields{"name": name, "commit": fields{"sha": SHA(name)}} }
	s.routeRepositories("/api/v3", describeBranch)
}

// routeRepositories serves what Gitea has modelled on GitHub.
func (s *Server) routeRepositories(api string, describeBranch func(string) fields) {
	s.routes.HandleFunc("GET "+api+"/orgs/{owner}/repos", func(w http.ResponseWriter, r *http.Request) {
		found := s.find(func(repo *repository) bool { return repo.owner() == r.PathValue("owner") })
		if len(found) > 0 {
			s.replyPage(w, r, each(found, s.describeRepository))
		} else {
			notFound(w)
		}
	})
	s.routeRepository(api, "/pulls", func(w http.ResponseWriter, r *http.Request, repo *repository) {
		s.replyPage(w, r, each(repo.pullsIn(cmp.Or(r.URL.Query().Get("state"), "open")), describePull))
	})
	s.routeRepository(api, "/branches", s.replyBranches(describeBranch))
	s.routeRepository(api, "/branches/{branch...}", replyBranch(describeBranch))
	s.routeRepository(api, "/contents/{path...}", replyContents)
}

func (s *Server) routeRepository(api, pattern string, handle repositoryHandler) {
	s.routes.HandleFunc("GET "+api+"/repos/{owner}/{name}"+pattern, func(w http.ResponseWriter, r *http.Request) {
		fullName := r.PathValue("owner") + "/" + r.PathValue("name")
		if found := s.find(func(repo *repository) bool { return repo.fullName == fullName }); len(found) > 0 {
			handle(w, r, found[0])
		} else {
			notFound(w)
		}
	})
}

func (s *Server) describeRepository(repo *repository) fields {
	described := fields{
		"id": repo.id, "name": repo.name(), "full_name": repo.fullName, "owner": fields{"login": repo.owner()},
		"html_url": s.URL + "/" + repo.fullName, "clone_url": s.httpsURL(repo), "ssh_url": s.sshURL(repo),
		"default_branch": defaultBranch, "archived": repo.Archived,
	}
	if s.Kind == Gitea {
		described["empty"] = len(repo.Branches) == 0
	} else {
		described["topics"] = repo.Topics
	}
	return described
}

func describePull(pull PullRequest) fields {
	return fields{
		"id": 1000 + pull.Number, "number": pull.Number, "title": pull.Title, "user": fields{"login": pull.Author},
		"head":   fields{"ref": pull.Branch, "sha": pull.HeadSHA},
		"base":   fields{"ref": pull.TargetBranch, "sha": SHA(pull.TargetBranch)},
		"labels": each(pull.Labels, describeLabel),
	}
}

func describeLabel(name string) fields { return fields{"name": name} }

func replyContents(w http.ResponseWriter, r *http.Request, repo *repository) {
	name := r.PathValue("path")
	switch isFile, isDirectory := repo.lookUp(cmp.Or(r.URL.Query().Get("ref"), defaultBranch), name); {
	case isFile:
		reply(w, http.StatusOK, fields{"type": "file", "name": path.Base(name), "path": name})
	case isDirectory:
		reply(w, http.StatusOK, []fields{{"type": "file"}})
	default:
		notFound(w)
	}
}
