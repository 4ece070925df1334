package githubtest

import (
	"net/http"
	"slices"
	"unicode/utf8"
)

const maxCheckBytes = 65535

// A Check is a check run.
type Check struct {
	Name       string
	HeadSHA    string `json:"head_sha"`
	Status     string
	Conclusion string
	Output     struct {
		Title, Summary, Text string
		Annotations          []Annotation
	}
}

// An Annotation marks lines of a check's commit.
type Annotation struct {
	Path, Title, Message string
	StartLine            int    `json:"start_line"`
	EndLine              int    `json:"end_line"`
	Level                string `json:"annotation_level"`
}

func (a Annotation) isInvalid() bool {
	return a.Path == "" || a.Message == "" || a.StartLine < 1 || a.EndLine < a.StartLine || utf8.RuneCountInString(a.Title) > 255 ||
		len(a.Message) > maxCheckBytes || !slices.Contains([]string{"notice", "warning", "failure"}, a.Level)
}

// Checks returns the check runs, oldest first.
func (s *Server) Checks() []Check {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.checks)
}

func (s *Server) createCheck(w http.ResponseWriter, r *http.Request, _ *Grant) {
	conclusions := []string{"success", "failure", "neutral", "cancelled", "skipped", "timed_out", "action_required"}
	var c Check
	switch err := decodeBody(r, &c); {
	case err != nil:
		writeError(w, http.StatusUnprocessableEntity, "Invalid request: %v", err)
	case c.Name == "" || len(c.HeadSHA) != 40 || c.Output.Title == "" || c.Output.Summary == "":
		writeError(w, http.StatusUnprocessableEntity, "Invalid request: name, head_sha, title and summary are required")
	case !slices.Contains(conclusions, c.Conclusion):
		writeError(w, http.StatusUnprocessableEntity, "Invalid request: %q is not a conclusion", c.Conclusion)
	case max(len(c.Output.Summary), len(c.Output.Text)) > maxCheckBytes:
		writeError(w, http.StatusUnprocessableEntity, "Only 65535 characters are allowed")
	case len(c.Output.Annotations) > 50 || slices.ContainsFunc(c.Output.Annotations, Annotation.isInvalid):
		writeError(w, http.StatusUnprocessableEntity, "Invalid request: too many annotations, or one is incomplete")
	default:
		s.checks = append(s.checks, c)
		writeJSON(w, http.StatusCreated, object{"id": s.newID()})
	}
}
