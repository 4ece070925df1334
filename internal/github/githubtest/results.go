package githubtest

import (
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

const retentionDays = 90

func formatBackendIDs(run int64) (runID, jobID string) {
	return fmt.Sprintf("run-%d", run), fmt.Sprintf("job-%d", run)
}

func buildRuntimeToken(run int64) string {
	runID, jobID := formatBackendIDs(run)
	encode := func(s string) string { return base64.RawURLEncoding.EncodeToString([]byte(s)) }
	claims := fmt.Sprintf(`{"scp":"Actions.GenericRead:0 Actions.Results:%s:%s Actions.UploadArtifacts:1"}`, runID, jobID)
	return encode(`{"alg":"RS256","typ":"JWT"}`) + "." + encode(claims) + "." + rand.Text()
}

// An uploadRequest is a request to the artifact service. The protocol encodes sizes as strings.
type uploadRequest struct {
	RunID    string    `json:"workflow_run_backend_id"`
	JobID    string    `json:"workflow_job_run_backend_id"`
	Name     string    `json:"name"`
	Version  int       `json:"version"`
	MimeType string    `json:"mime_type"`
	Expires  time.Time `json:"expires_at"`
	Size     string    `json:"size"`
	Hash     string    `json:"hash"`
}

func writeTwirpError(w http.ResponseWriter, status int, code, msg string) {
	writeJSON(w, status, object{"code": code, "msg": msg})
}

func (s *Server) newResultsHandler() http.Handler {
	mux := http.NewServeMux()
	route := func(method string, h func(http.ResponseWriter, *Run, uploadRequest)) {
		mux.HandleFunc("POST /twirp/github.actions.results.api.v1.ArtifactService/"+method, func(w http.ResponseWriter, r *http.Request) {
			run := s.findRunByToken(r)
			if run == nil {
				writeTwirpError(w, http.StatusUnauthorized, "unauthenticated", "invalid token")
				return
			}
			runID, jobID := formatBackendIDs(run.ID)
			var in uploadRequest
			switch err := decodeBody(r, &in); {
			case r.Header.Get("Content-Type") != "application/json":
				writeTwirpError(w, http.StatusNotFound, "bad_route", "unexpected Content-Type")
			case err != nil:
				writeTwirpError(w, http.StatusBadRequest, "malformed", err.Error())
			case in.RunID != runID || in.JobID != jobID:
				writeTwirpError(w, http.StatusForbidden, "permission_denied", "the token is for another job")
			default:
				h(w, run, in)
			}
		})
	}
	route("CreateArtifact", s.createArtifact)
	route("FinalizeArtifact", s.finalizeArtifact)
	return mux
}

func (s *Server) findRunByToken(r *http.Request) *Run {
	for _, run := range s.runs {
		if r.Header.Get("Authorization") == "Bearer "+run.RuntimeToken {
			return run
		}
	}
	return nil
}

func (s *Server) findUpload(run *Run, name string) *Artifact {
	if i := slices.IndexFunc(s.artifacts, func(a *Artifact) bool { return a.Run == run && a.attempt == run.attempt && a.Name == name }); i >= 0 {
		return s.artifacts[i]
	}
	return nil
}

func (s *Server) createArtifact(w http.ResponseWriter, run *Run, in uploadRequest) {
	switch {
	case in.Name == "" || strings.ContainsAny(in.Name, "\":<>|*?\\/\r\n"):
		writeTwirpError(w, http.StatusBadRequest, "invalid_argument", "the artifact name is not valid")
	case in.Version != 4 && (in.Version != 7 || in.MimeType == ""):
		writeTwirpError(w, http.StatusBadRequest, "invalid_argument", "version must be 4, or 7 with a mime_type")
	case time.Until(in.Expires) > retentionDays*24*time.Hour:
		writeTwirpError(w, http.StatusBadRequest, "invalid_argument", "expires_at is past the retention limit")
	case s.findUpload(run, in.Name) != nil:
		writeTwirpError(w, http.StatusConflict, "already_exists", "an artifact with this name already exists on the workflow run")
	default:
		a := &Artifact{Name: in.Name, Run: run, Expires: in.Expires, attempt: run.attempt}
		s.addArtifact(a)
		writeJSON(w, http.StatusOK, object{"ok": true, "signed_upload_url": s.buildSignedURL(a)})
	}
}

func (s *Server) finalizeArtifact(w http.ResponseWriter, run *Run, in uploadRequest) {
	switch a := s.findUpload(run, in.Name); {
	case a == nil || a.Zip == nil:
		writeTwirpError(w, http.StatusNotFound, "not_found", "artifact not found")
	case in.Size != strconv.Itoa(len(a.Zip)) || in.Hash != computeDigest(a.Zip):
		writeTwirpError(w, http.StatusBadRequest, "invalid_argument", "the size or hash does not match the upload")
	default:
		a.finalized = true
		writeJSON(w, http.StatusOK, object{"ok": true, "artifact_id": strconv.FormatInt(a.ID, 10)})
	}
}
