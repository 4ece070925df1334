package githubtest

import (
	"encoding/base64"
	"encoding/xml"
	"fmt"
	"io"
	"net/http"
	"net/url"
)

func (s *Server) buildSignedURL(a *Artifact) string {
	return fmt.Sprintf("%s/blobs/%d?sv=2025-01-05&sig=%s", s.blobURL, a.ID, url.QueryEscape(a.signature))
}

func (s *Server) newBlobHandler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("/blobs/{id}", func(w http.ResponseWriter, r *http.Request) {
		query := r.URL.Query()
		switch a := s.findArtifact(parsePathID(r)); {
		case r.Header.Get("Authorization") != "":
			s.t.Errorf("a token was sent to blob storage: %s %s", r.Method, r.URL.Path)
			http.Error(w, "InvalidAuthenticationInfo", http.StatusBadRequest)
		case a == nil || query.Get("sig") != a.signature:
			http.Error(w, "AuthenticationFailed", http.StatusForbidden)
		case r.Method == http.MethodGet:
			_, _ = w.Write(a.Zip) // the client may have disconnected
		case r.Method != http.MethodPut || r.ContentLength < 0:
			http.Error(w, "UnsupportedHttpVerb or MissingContentLengthHeader", http.StatusBadRequest)
		case query.Get("comp") == "block" && a.putBlock(query.Get("blockid"), r.Body),
			query.Get("comp") == "blocklist" && a.putBlockList(r):
			w.WriteHeader(http.StatusCreated)
		default:
			http.Error(w, "InvalidBlobOrBlock", http.StatusBadRequest)
		}
	})
	return mux
}

func (a *Artifact) putBlock(id string, body io.Reader) bool {
	if _, err := base64.StdEncoding.DecodeString(id); err != nil || id == "" {
		return false
	}
	for other := range a.blocks {
		if len(other) != len(id) {
			return false
		}
	}
	block, err := io.ReadAll(body)
	a.blocks[id] = block
	return err == nil
}

func (a *Artifact) putBlockList(r *http.Request) bool {
	var list struct {
		XMLName xml.Name `xml:"BlockList"`
		Latest  []string
	}
	if xml.NewDecoder(r.Body).Decode(&list) != nil || r.Header.Get("X-Ms-Blob-Content-Type") != "application/zip" {
		return false
	}
	var archive []byte
	for _, id := range list.Latest {
		block, ok := a.blocks[id]
		if !ok {
			return false
		}
		archive = append(archive, block...)
	}
	a.Zip = archive
	return true
}
