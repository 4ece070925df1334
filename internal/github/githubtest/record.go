package githubtest

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
)

// RecordVariable names a directory that receives one JSON file for each REST request
// and its reply, so that both can be checked against GitHub's own schema.
const RecordVariable = "GITHUBTEST_RECORD"

func (s *Server) recordExchanges(h http.Handler) http.Handler {
	dir := os.Getenv(RecordVariable)
	if dir == "" {
		return h
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // h rejects a truncated body
		r.Body = io.NopCloser(bytes.NewReader(body))
		recorder := httptest.NewRecorder()
		h.ServeHTTP(recorder, r)

		exchange, _ := json.Marshal(object{
			"test": s.t.Name(), "agent": r.UserAgent(), "method": r.Method, "url": r.RequestURI, "body": string(body),
			"status": recorder.Code, "reply": recorder.Body.String(),
		})
		if err := os.WriteFile(filepath.Join(dir, rand.Text()+".json"), exchange, 0o644); err != nil {
			s.t.Error(err)
		}
		maps.Copy(w.Header(), recorder.Header())
		w.WriteHeader(recorder.Code)
		_, _ = recorder.Body.WriteTo(w) // the client may have disconnected
	})
}
