package chartserver

import (
	"fmt"
	"net/http"
)

const tokenPath = "/token"

func (s *Server) serveAfterLogin(w http.ResponseWriter, r *http.Request) {
	s.mutex.Lock()
	wantedPassword, token := s.password, s.token
	s.mutex.Unlock()

	username, password, _ := r.BasicAuth()
	admitted := s.options.Anonymous || (username == s.Username && password == wantedPassword)
	challenge := `Basic realm="charts"`
	if s.options.Tokens && r.URL.Path != tokenPath {
		admitted = r.Header.Get("Authorization") == "Bearer "+token
		challenge = fmt.Sprintf(`Bearer realm="%s%s",service="charts"`, s.origin, tokenPath)
	}
	switch {
	case !admitted:
		w.Header().Set("WWW-Authenticate", challenge)
		http.Error(w, "wrong or missing credentials", http.StatusUnauthorized)
	case r.URL.Path == tokenPath:
		_, _ = fmt.Fprintf(w, `{"token":%q}`, token)
	default:
		s.backend.ServeHTTP(w, r)
	}
}
