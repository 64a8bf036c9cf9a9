package forgeserver

import (
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"unicode/utf8"
)

// Comment is a comment on a pull request, or a note on a merge request.
type Comment struct {
	Number int
	// Author is Bot for what was written through the API.
	Author, Body string
}

// Bot is the user that a token writes as.
const Bot = "ci[bot]"

// longestComment is GitHub's limit, in characters.
const longestComment = 65_536

// AddComment adds a comment. Comments go by the pull request's number, in whichever repository.
func (s *Server) AddComment(comment Comment) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.comments = append(s.comments, comment)
}

// Comments returns all comments, the oldest first.
func (s *Server) Comments() []Comment {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.Clone(s.comments)
}

func (s *Server) routeComments() {
	switch s.Kind {
	case GitHub:
		const issues = "/api/v3/repos/{owner}/{name}/issues"
		s.routes.HandleFunc("GET /api/v3/user", func(w http.ResponseWriter, _ *http.Request) {
			refuse(w, http.StatusForbidden, "Resource not accessible by integration")
		})
		s.routes.HandleFunc("GET "+issues+"/{number}/comments", s.listComments)
		s.routes.HandleFunc("POST "+issues+"/{number}/comments", s.writeComment)
		s.routes.HandleFunc("PATCH "+issues+"/comments/{comment}", s.writeComment)
	case GitLab:
		const notes = "/api/v4/projects/{id}/merge_requests/{number}/notes"
		s.routes.HandleFunc("GET /api/v4/user", func(w http.ResponseWriter, _ *http.Request) {
			reply(w, http.StatusOK, describeUser(Bot))
		})
		s.routes.HandleFunc("GET "+notes, s.listComments)
		s.routes.HandleFunc("POST "+notes, s.writeComment)
		s.routes.HandleFunc("PUT "+notes+"/{comment}", s.writeComment)
	}
}

func describeUser(name string) fields {
	if name == Bot {
		return fields{"id": 1, "login": name, "type": "Bot"}
	}
	return fields{"id": 2, "login": name, "type": "User"}
}

func (s *Server) listComments(w http.ResponseWriter, r *http.Request) {
	author := map[Kind]string{GitHub: "user", GitLab: "author"}[s.Kind]
	found := []fields{}
	for i, comment := range s.comments {
		if strconv.Itoa(comment.Number) == r.PathValue("number") {
			found = append(found, fields{"id": i + 1, "body": comment.Body, author: describeUser(comment.Author)})
		}
	}
	s.replyPage(w, r, found)
}

// writeComment adds a comment, or changes the one that the path names.
func (s *Server) writeComment(w http.ResponseWriter, r *http.Request) {
	var sent struct{ Body string }
	if s.Kind == GitLab {
		sent.Body = r.PostFormValue("body")
	} else if json.NewDecoder(r.Body).Decode(&sent) != nil {
		refuse(w, http.StatusBadRequest, "Problems parsing JSON")
		return
	}
	number, _ := strconv.Atoi(r.PathValue("number"))
	id, _ := strconv.Atoi(r.PathValue("comment"))
	switch {
	case sent.Body == "" || utf8.RuneCountInString(sent.Body) > longestComment:
		refuse(w, http.StatusUnprocessableEntity, "Validation Failed")
	case r.Method == http.MethodPost:
		s.comments = append(s.comments, Comment{Number: number, Author: Bot, Body: sent.Body})
		reply(w, http.StatusCreated, fields{"id": len(s.comments)})
	case id < 1 || id > len(s.comments):
		notFound(w)
	default:
		s.comments[id-1].Body = sent.Body
		reply(w, http.StatusOK, fields{"id": id})
	}
}
