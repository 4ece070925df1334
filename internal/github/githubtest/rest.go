package githubtest

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
)

type restHandler func(http.ResponseWriter, *http.Request, *Grant)

func (s *Server) newRESTHandler() http.Handler {
	mux := http.NewServeMux()
	route := func(method, path string, h restHandler) {
		mux.HandleFunc(method+" /repos/"+Repository+path, s.requireToken(func(w http.ResponseWriter, r *http.Request, g *Grant) {
			if g.ReadOnly && method != http.MethodGet || g.NoActions && strings.HasPrefix(path, "/actions/") {
				writeError(w, http.StatusForbidden, "Resource not accessible by integration")
				return
			}
			h(w, r, g)
		}))
	}
	route(http.MethodGet, "/actions/artifacts", s.listArtifacts)
	route(http.MethodGet, "/actions/artifacts/{id}/zip", s.redirectToArchive)
	route(http.MethodGet, "/actions/runs/{id}", s.getRun)
	route(http.MethodGet, "/actions/runs/{id}/artifacts", s.listArtifacts)
	route(http.MethodGet, "", getRepository)
	route(http.MethodGet, "/commits", s.listCommits)
	route(http.MethodGet, "/pulls", s.listPulls)
	route(http.MethodGet, "/pulls/{id}", s.getPull)
	route(http.MethodGet, "/collaborators/{login}/permission", s.getPermission)
	route(http.MethodGet, "/issues/{id}/comments", s.listComments)
	route(http.MethodPost, "/issues/{id}/comments", s.createComment)
	route(http.MethodPatch, "/issues/comments/{id}", s.editComment)
	route(http.MethodDelete, "/issues/comments/{id}", s.deleteComment)
	route(http.MethodPost, "/check-runs", s.createCheck)
	mux.Handle("/api/v3/", http.StripPrefix("/api/v3", mux)) // as on GitHub Enterprise Server
	mux.HandleFunc("POST /graphql", s.requireToken(serveViewerQuery))
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) { writeError(w, http.StatusNotFound, "Not Found") })
	return mux
}

func (s *Server) requireToken(h restHandler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		token, bearer := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
		if g := s.tokens[token]; bearer && g != nil {
			h(w, r, g)
			return
		}
		writeError(w, http.StatusUnauthorized, "Bad credentials")
	}
}

// serveViewerQuery answers the only GraphQL query that the fake knows.
func serveViewerQuery(w http.ResponseWriter, r *http.Request, g *Grant) {
	var in struct{ Query string }
	if decodeBody(r, &in) != nil || strings.Join(strings.Fields(in.Query), "") != "query{viewer{login}}" {
		writeJSON(w, http.StatusOK, object{"errors": []object{{"message": "unknown query"}}})
		return
	}
	writeJSON(w, http.StatusOK, object{"data": object{"viewer": object{"login": g.Login}}})
}

// selectPage returns the items that r asks for, and links to the next and last pages.
func selectPage[T any](w http.ResponseWriter, r *http.Request, items []T) []T {
	query := r.URL.Query()
	number, _ := strconv.Atoi(query.Get("page"))
	size, _ := strconv.Atoi(query.Get("per_page"))
	if size <= 0 {
		size = 30
	}
	number, size = max(number, 1), min(size, 100)
	link := func(n int, rel string) string {
		query.Set("page", strconv.Itoa(n))
		return fmt.Sprintf("<http://%s%s?%s>; rel=%q", r.Host, r.URL.Path, query.Encode(), rel)
	}
	if last := (len(items) + size - 1) / size; number < last {
		w.Header().Set("Link", link(number+1, "next")+", "+link(last, "last"))
	}
	return items[min((number-1)*size, len(items)):min(number*size, len(items))]
}
