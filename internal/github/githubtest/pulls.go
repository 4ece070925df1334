package githubtest

import (
	"cmp"
	"net/http"
	"slices"
)

// An openPullRequest is an open pull request as of its latest push.
type openPullRequest struct {
	PullRequest
	head, base string
}

func getOwner(fork bool) (login string, id int) {
	if fork {
		return "stranger", forkID
	}
	return "octo", repositoryID
}

func encodeRepository(fork bool) object {
	owner, id := getOwner(fork)
	return object{"id": id, "full_name": owner + "/widget", "owner": object{"login": owner}, "default_branch": "main"}
}

func (p openPullRequest) encode() object {
	return object{
		"number": p.Number, "state": "open",
		"head": object{"sha": p.head, "ref": p.Branch, "repo": encodeRepository(p.Fork)},
		"base": object{"sha": p.base, "ref": "main", "repo": encodeRepository(false)},
	}
}

func (s *Server) addPullRequest(p openPullRequest) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pulls = append(slices.DeleteFunc(s.pulls, func(other openPullRequest) bool { return other.Number == p.Number }), p)
}

func getRepository(w http.ResponseWriter, _ *http.Request, _ *Grant) {
	writeJSON(w, http.StatusOK, encodeRepository(false))
}

func (s *Server) getPull(w http.ResponseWriter, r *http.Request, _ *Grant) {
	if i := slices.IndexFunc(s.pulls, func(p openPullRequest) bool { return int64(p.Number) == parsePathID(r) }); i >= 0 {
		writeJSON(w, http.StatusOK, s.pulls[i].encode())
		return
	}
	writeError(w, http.StatusNotFound, "Not Found")
}

func (s *Server) listPulls(w http.ResponseWriter, r *http.Request, _ *Grant) {
	head := r.URL.Query().Get("head")
	list := []object{}
	for _, p := range s.pulls {
		if owner, _ := getOwner(p.Fork); head == "" || head == owner+":"+p.Branch {
			list = append(list, p.encode())
		}
	}
	writeJSON(w, http.StatusOK, selectPage(w, r, list))
}

// AddCollaborator makes login a collaborator with a role: read, triage, write, maintain or admin.
func (s *Server) AddCollaborator(login, role string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.roles[login] = role
}

func (s *Server) getPermission(w http.ResponseWriter, r *http.Request, _ *Grant) {
	role := cmp.Or(s.roles[r.PathValue("login")], "read")
	permission := cmp.Or(map[string]string{"triage": "read", "maintain": "write"}[role], role)
	writeJSON(w, http.StatusOK, object{"permission": permission, "role_name": role, "user": object{"login": r.PathValue("login")}})
}
