package forgeserver

import (
	"net/http"
	"strconv"
)

func (s *Server) routeGitea() {
	const api = "/api/v1"
	s.routeRepositories(api, func(name string) fields {
		return fields{"name": name, "commit": fields{"id": SHA(name)}}
	})
	s.routeRepository(api, "/labels", func(w http.ResponseWriter, r *http.Request, repo *repository) {
		// This list has a total, but no links.
		w.Header().Set("X-Total-Count", strconv.Itoa(len(repo.Topics)))
		reply(w, http.StatusOK, s.pageOf(r, len(repo.Topics)).of(each(repo.Topics, describeLabel)))
	})
}
