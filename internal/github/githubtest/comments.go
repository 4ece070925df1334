package githubtest

import (
	"net/http"
	"slices"
)

const maxCommentBytes = 262144

// Bot is the author of comments posted with the workflow token.
const Bot = "github-actions[bot]"

// A Comment is a comment on a pull request.
type Comment struct {
	ID          int64
	PullRequest int
	Author      string
	Body        string
}

// AddComment posts a comment as author.
func (s *Server) AddComment(pullRequest int, author, body string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.comments = append(s.comments, &Comment{s.newID(), pullRequest, author, body})
}

// DeleteComments deletes all comments by author.
func (s *Server) DeleteComments(author string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.comments = slices.DeleteFunc(s.comments, func(c *Comment) bool { return c.Author == author })
}

// Comments returns a pull request's comments, oldest first.
func (s *Server) Comments(pullRequest int) []Comment {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.filterComments(pullRequest)
}

func (s *Server) filterComments(pullRequest int) []Comment {
	return copyMatching(s.comments, func(c *Comment) bool { return c.PullRequest == pullRequest })
}

func (s *Server) encodeComment(c Comment) object {
	association := "NONE"
	if s.roles[c.Author] != "" {
		association = "COLLABORATOR"
	}
	return object{"id": c.ID, "body": c.Body, "user": object{"login": c.Author}, "author_association": association, "created_at": getCreationTime(c.ID)}
}

func (s *Server) listComments(w http.ResponseWriter, r *http.Request, _ *Grant) {
	list := []object{}
	for _, c := range selectPage(w, r, s.filterComments(int(parsePathID(r)))) {
		list = append(list, s.encodeComment(c))
	}
	writeJSON(w, http.StatusOK, list)
}

func readCommentBody(w http.ResponseWriter, r *http.Request) (body string, ok bool) {
	var in struct{ Body string }
	switch err := decodeBody(r, &in); {
	case err != nil || in.Body == "":
		writeError(w, http.StatusUnprocessableEntity, "Invalid request: a body and nothing else is required")
	case len(in.Body) > maxCommentBytes:
		writeError(w, http.StatusUnprocessableEntity, "Body is too long (maximum is 65536 characters)")
	default:
		return in.Body, true
	}
	return "", false
}

func (s *Server) createComment(w http.ResponseWriter, r *http.Request, g *Grant) {
	if body, ok := readCommentBody(w, r); ok {
		c := &Comment{s.newID(), int(parsePathID(r)), g.Login, body}
		s.comments = append(s.comments, c)
		writeJSON(w, http.StatusCreated, s.encodeComment(*c))
	}
}

// findComment does not look at the author: write access may change anyone's comment.
func (s *Server) findComment(w http.ResponseWriter, r *http.Request) (index int, ok bool) {
	index = slices.IndexFunc(s.comments, func(c *Comment) bool { return c.ID == parsePathID(r) })
	if index < 0 {
		writeError(w, http.StatusNotFound, "Not Found")
	}
	return index, index >= 0
}

func (s *Server) editComment(w http.ResponseWriter, r *http.Request, _ *Grant) {
	i, ok := s.findComment(w, r)
	if !ok {
		return
	}
	if body, ok := readCommentBody(w, r); ok {
		s.comments[i].Body = body
		writeJSON(w, http.StatusOK, s.encodeComment(*s.comments[i]))
	}
}

func (s *Server) deleteComment(w http.ResponseWriter, r *http.Request, _ *Grant) {
	if i, ok := s.findComment(w, r); ok {
		s.comments = slices.Delete(s.comments, i, i+1)
		w.WriteHeader(http.StatusNoContent)
	}
}
