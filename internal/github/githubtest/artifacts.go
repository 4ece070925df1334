package githubtest

import (
	"archive/zip"
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"slices"
	"testing"
	"time"
)

// Workflow is the default value of Run.Workflow.
const Workflow = ".github/workflows/bench.yml"

// A Run is a run of a workflow.
type Run struct {
	ID                           int64
	Event, Branch, SHA, Workflow string
	// Fork reports whether the code came from another repository.
	Fork bool
	// RuntimeToken authenticates the run's job to the artifact service.
	RuntimeToken string

	attempt int
}

// An Artifact is an archive that a run uploaded.
type Artifact struct {
	ID      int64
	Name    string
	Run     *Run
	Zip     []byte
	Expires time.Time // zero for the repository's default
	Expired bool

	attempt   int
	finalized bool
	signature string
	blocks    map[string][]byte
}

// StartRun registers r under a new, higher ID.
func (s *Server) StartRun(r Run) *Run {
	s.mu.Lock()
	defer s.mu.Unlock()
	r.ID = s.newID()
	if r.Workflow == "" {
		r.Workflow = Workflow
	}
	r.RuntimeToken = buildRuntimeToken(r.ID)
	s.runs[r.ID] = &r
	return &r
}

// RerunFailedJobs starts another attempt of run. Its artifacts stay, and their names are free again.
func (s *Server) RerunFailedJobs(run *Run) {
	s.mu.Lock()
	defer s.mu.Unlock()
	run.attempt++
}

// AlterArtifact changes the stored artifact that has this ID.
func (s *Server) AlterArtifact(id int64, change func(*Artifact)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(s.findArtifact(id))
}

// AddArtifact stores a as if its run had uploaded it.
func (s *Server) AddArtifact(a Artifact) {
	s.mu.Lock()
	defer s.mu.Unlock()
	a.finalized = true
	s.addArtifact(&a)
}

func (s *Server) addArtifact(a *Artifact) {
	a.ID, a.signature, a.blocks = s.newID(), rand.Text()+"==", map[string][]byte{}
	s.artifacts = append(s.artifacts, a)
}

// Artifacts returns the finished uploads, oldest first.
func (s *Server) Artifacts() []Artifact {
	s.mu.Lock()
	defer s.mu.Unlock()
	return copyMatching(s.artifacts, func(a *Artifact) bool { return a.finalized })
}

// CreateZip returns an archive of files, given as alternating names and contents.
func CreateZip(t testing.TB, files ...string) []byte {
	var archive bytes.Buffer
	z := zip.NewWriter(&archive)
	for file := range slices.Chunk(files, 2) {
		w, err := z.Create(file[0])
		requireNoError(t, err)
		_, err = io.WriteString(w, file[1])
		requireNoError(t, err)
	}
	requireNoError(t, z.Close())
	return archive.Bytes()
}

// ExtractFile returns one file of an archive.
func ExtractFile(t testing.TB, archive []byte, name string) []byte {
	z, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	requireNoError(t, err)
	f, err := z.Open(name)
	requireNoError(t, err)
	defer f.Close()
	content, err := io.ReadAll(f)
	requireNoError(t, err)
	return content
}

func (r *Run) getHeadRepositoryID() int64 {
	if r.Fork {
		return forkID
	}
	return repositoryID
}

func computeDigest(archive []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(archive)) }

func (s *Server) listArtifacts(w http.ResponseWriter, r *http.Request, _ *Grant) {
	name := r.URL.Query().Get("name")
	found := copyMatching(s.artifacts, func(a *Artifact) bool {
		return a.finalized && (name == "" || a.Name == name) && (parsePathID(r) == 0 || a.Run != nil && a.Run.ID == parsePathID(r))
	})
	if !s.OldestFirst {
		slices.Reverse(found)
	}
	list := []object{}
	for _, a := range selectPage(w, r, found) {
		var run object // nullable
		if a.Run != nil {
			run = object{
				"id": a.Run.ID, "repository_id": repositoryID, "head_repository_id": a.Run.getHeadRepositoryID(),
				"head_branch": a.Run.Branch, "head_sha": a.Run.SHA,
			}
		}
		list = append(list, object{
			"id": a.ID, "name": a.Name, "size_in_bytes": len(a.Zip), "digest": computeDigest(a.Zip),
			"expired": a.Expired, "created_at": getCreationTime(a.ID), "workflow_run": run,
		})
	}
	writeJSON(w, http.StatusOK, object{"total_count": len(found), "artifacts": list})
}

func (s *Server) findArtifact(id int64) *Artifact {
	if i := slices.IndexFunc(s.artifacts, func(a *Artifact) bool { return a.ID == id }); i >= 0 {
		return s.artifacts[i]
	}
	return nil
}

func (s *Server) redirectToArchive(w http.ResponseWriter, r *http.Request, _ *Grant) {
	switch a := s.findArtifact(parsePathID(r)); {
	case a == nil || !a.finalized:
		writeError(w, http.StatusNotFound, "Not Found")
	case a.Expired:
		writeError(w, http.StatusGone, "Artifact has expired")
	default:
		http.Redirect(w, r, s.buildSignedURL(a), http.StatusFound)
	}
}

func (s *Server) getRun(w http.ResponseWriter, r *http.Request, _ *Grant) {
	run := s.runs[parsePathID(r)]
	if run == nil {
		writeError(w, http.StatusNotFound, "Not Found")
		return
	}
	writeJSON(w, http.StatusOK, object{
		"id": run.ID, "event": run.Event, "path": run.Workflow, "head_branch": run.Branch, "head_sha": run.SHA, "created_at": getCreationTime(run.ID),
		"repository": object{"id": repositoryID}, "head_repository": object{"id": run.getHeadRepositoryID()},
	})
}
