// Package githubtest is a strict GitHub on loopback, for tests: the REST API,
// the artifact service, blob storage, git over HTTP and a runner's side of a job.
package githubtest

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"
)

// The one repository that a [Server] runs workflows for.
const (
	Repository   = "octo/widget"
	repositoryID = 4242
	forkID       = 9999
	ownerID      = 77
)

// A Server is a fake GitHub. Each service listens on its own port, as each real service
// has its own host, so that a token sent to the wrong service is detected.
type Server struct {
	// URL serves git, APIURL the REST API and ResultsURL the artifact service.
	URL, APIURL, ResultsURL string
	// OldestFirst lists artifacts in the other order, which GitHub does not document.
	OldestFirst bool

	t               testing.TB
	blobURL, lfsURL string
	gitRoot         string

	mu        sync.Mutex
	lastID    int64
	tokens    map[string]*Grant
	runs      map[int64]*Run
	artifacts []*Artifact
	comments  []*Comment
	checks    []Check
	pulls     []openPullRequest
	roles     map[string]string
	ancestry  map[string][]byte
	requests  []string
	// gitRequests is for [Server.DrainGitRequests], and lfsObjects holds content by SHA-256.
	gitRequests []string
	lfsObjects  map[string]string
	inject      func(*http.Request) *Fault
}

// A Grant holds the identity and the permissions of a token.
type Grant struct {
	Login string
	// ReadOnly is the token of a fork's pull request.
	ReadOnly bool
	// NoActions is a token without the permission actions: read.
	NoActions bool
	// Repositories may be fetched, besides [Repository].
	Repositories []string
}

// A Fault replaces the reply to one request.
type Fault struct {
	// Status 0 drops the connection.
	Status int
	Header http.Header
	Body   string
	// Applied lets the request take effect first, so that only the reply is lost.
	Applied bool
}

// New starts a server that stops when the test ends.
func New(t testing.TB) *Server {
	s := &Server{t: t, lastID: 1000, tokens: map[string]*Grant{}, runs: map[int64]*Run{}, roles: map[string]string{}, gitRoot: t.TempDir()}
	s.ancestry, s.lfsObjects = map[string][]byte{}, map[string]string{}
	listen := func(h http.Handler) string {
		server := httptest.NewServer(h)
		t.Cleanup(server.Close)
		return server.URL
	}
	s.URL = listen(http.HandlerFunc(s.serveGit))
	s.APIURL = listen(s.wrapHandler(s.recordExchanges(s.newRESTHandler())))
	s.ResultsURL = listen(s.wrapHandler(s.newResultsHandler())) + "/ignored/path/"
	s.blobURL = listen(s.wrapHandler(s.newBlobHandler()))
	s.lfsURL = listen(s.wrapHandler(http.HandlerFunc(s.serveLFSObject)))
	return s
}

// IssueToken returns a new token with the permissions of g.
func (s *Server) IssueToken(g Grant) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	token := "ghs_" + rand.Text()
	s.tokens[token] = &g
	return token
}

// InjectFaults calls f for every later request except git requests. If f returns nil, the request is served normally.
// Calls of f never overlap, and f may use the server.
func (s *Server) InjectFaults(f func(*http.Request) *Fault) {
	var serial sync.Mutex
	s.InjectFaultsConcurrently(func(r *http.Request) *Fault {
		serial.Lock()
		defer serial.Unlock()
		return f(r)
	})
}

// InjectFaultsConcurrently is [Server.InjectFaults] with calls that may overlap, so that f can make requests itself.
func (s *Server) InjectFaultsConcurrently(f func(*http.Request) *Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.inject = f
}

// DrainRequests returns "METHOD /path" for each request since the last call, except git requests.
func (s *Server) DrainRequests() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	requests := s.requests
	s.requests = nil
	return requests
}

// wrapHandler records requests, applies faults, and runs h with the server locked.
func (s *Server) wrapHandler(h http.Handler) http.Handler {
	serve := func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		h.ServeHTTP(w, r)
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		s.requests = append(s.requests, r.Method+" "+r.URL.Path)
		inject := s.inject
		s.mu.Unlock()

		var fault *Fault
		if inject != nil {
			fault = inject(r)
		}
		if fault == nil {
			serve(w, r)
			return
		}
		if fault.Applied {
			serve(httptest.NewRecorder(), r)
		}
		if fault.Status == 0 {
			panic(http.ErrAbortHandler)
		}
		for name, values := range fault.Header {
			w.Header()[http.CanonicalHeaderKey(name)] = slices.Clone(values)
		}
		w.WriteHeader(fault.Status)
		_, _ = io.WriteString(w, fault.Body)
	})
}

func (s *Server) newID() int64 {
	s.lastID++
	return s.lastID
}

// getCreationTime returns a time that increases with id, independent of the clock.
func getCreationTime(id int64) time.Time { return time.Unix(1_700_000_000+id, 0).UTC() }

type object = map[string]any

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the client may have disconnected
}

func writeError(w http.ResponseWriter, status int, format string, args ...any) {
	writeJSON(w, status, object{"message": fmt.Sprintf(format, args...)})
}

// decodeBody reads a JSON body, and rejects fields that the service does not have.
func decodeBody(r *http.Request, v any) error {
	d := json.NewDecoder(r.Body)
	d.DisallowUnknownFields()
	return d.Decode(v)
}

func parsePathID(r *http.Request) int64 {
	id, _ := strconv.ParseInt(r.PathValue("id"), 10, 64)
	return id
}

func copyMatching[T any](items []*T, keep func(*T) bool) []T {
	var copies []T
	for _, item := range items {
		if keep(item) {
			copies = append(copies, *item)
		}
	}
	return copies
}
