package githubtest

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
)

const lfsMediaType = "application/vnd.git-lfs+json"

// AddLFSObject stores content on the LFS server, and returns the pointer file to commit for it.
func (s *Server) AddLFSObject(content string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	oid := fmt.Sprintf("%x", sha256.Sum256([]byte(content)))
	s.lfsObjects[oid] = content
	return fmt.Sprintf("version https://git-lfs.github.com/spec/v1\noid sha256:%s\nsize %d\n", oid, len(content))
}

func (s *Server) serveLFSBatch(w http.ResponseWriter, r *http.Request) {
	const maxObjects = 100
	var request struct {
		Operation string
		Objects   []struct {
			OID  string
			Size int
		}
	}
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil || request.Operation != "download" || len(request.Objects) > maxObjects {
		writeError(w, http.StatusUnprocessableEntity, "Invalid batch request")
		return
	}
	if !strings.HasPrefix(r.Header.Get("Accept"), lfsMediaType) {
		writeError(w, http.StatusNotAcceptable, "Accept must be %s", lfsMediaType)
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	var objects []object
	for _, requested := range request.Objects {
		entry := object{"oid": requested.OID, "size": requested.Size}
		if content, ok := s.lfsObjects[requested.OID]; ok && len(content) == requested.Size {
			entry["actions"] = object{"download": object{"href": s.lfsURL + "/" + requested.OID, "header": object{"X-Signature": requested.OID}}}
		} else {
			entry["error"] = object{"code": http.StatusNotFound, "message": "Object does not exist on the server"}
		}
		objects = append(objects, entry)
	}
	w.Header().Set("Content-Type", lfsMediaType)
	_ = json.NewEncoder(w).Encode(object{"objects": objects}) // the client may have disconnected
}

// serveLFSObject is the storage host, which must get the batch reply's headers and no token.
func (s *Server) serveLFSObject(w http.ResponseWriter, r *http.Request) {
	oid := strings.TrimPrefix(r.URL.Path, "/")
	if r.Header.Get("Authorization") != "" || r.Header.Get("X-Signature") != oid {
		writeError(w, http.StatusForbidden, "Invalid signature")
		return
	}
	_, _ = io.WriteString(w, s.lfsObjects[oid]) // the client may have disconnected
}
