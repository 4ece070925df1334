package github

import (
	"errors"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/org/fathom-bench/internal/github/githubtest"
)

func newComment(run int64, commit, body string) Comment {
	return Comment{PullRequest: 7, Name: "bench", RunID: run, Commit: commit, Body: body}
}

func putComment(t *testing.T, c *Client, comment Comment) {
	t.Helper()
	if err := c.PutComment(t.Context(), comment); err != nil {
		t.Fatal(err)
	}
}

// assertComments compares the comments' last lines, which leaves out the marker.
func assertComments(t *testing.T, s *githubtest.Server, expected ...string) {
	t.Helper()
	var got []string
	for _, c := range s.Comments(7) {
		got = append(got, c.Body[strings.LastIndex(c.Body, "\n")+1:])
	}
	if diff := cmp.Diff(expected, got); diff != "" {
		t.Errorf("comments (-expected +got):\n%s", diff)
	}
}

func TestEachNameKeepsOneComment(t *testing.T) {
	for _, login := range []string{githubtest.Bot, "some-app[bot]", "a-person"} {
		s := githubtest.New(t)
		c := newTestClient(t, s, githubtest.Grant{Login: login}, nil)
		other := newComment(1, "a", "other")
		other.Name = "bench --> two"
		putComment(t, c, newComment(1, "a", "first"))
		putComment(t, c, other)
		putComment(t, c, newComment(2, "b", "second"))
		assertComments(t, s, "second", "other")
	}
}

func TestCommentIsFoundOnALaterPage(t *testing.T) {
	s := githubtest.New(t)
	c := newTestClient(t, s, newWorkflowGrant(), nil)
	for range 250 {
		s.AddComment(7, "someone", "+1")
	}
	putComment(t, c, newComment(1, "a", "first"))
	putComment(t, c, newComment(2, "b", "second"))
	if all := s.Comments(7); len(all) != 251 || !strings.HasSuffix(all[250].Body, "second") {
		t.Errorf("%d comments, the last %q", len(all), all[len(all)-1].Body)
	}
}

func TestMarkerFromAnotherAuthorIsIgnored(t *testing.T) {
	s := githubtest.New(t)
	copied := newComment(1<<60, "z", "copy").buildRequest().Body
	s.AddComment(7, "someone", copied)
	s.AddComment(7, "another[bot]", copied)
	s.AddComment(7, githubtest.Bot, "> "+copied)
	putComment(t, newTestClient(t, s, newWorkflowGrant(), nil), newComment(1, "a", "ours"))
	assertComments(t, s, "copy", "copy", "copy", "ours")
}

func TestCommentOfVersion1IsStillRead(t *testing.T) {
	kept, err := os.ReadFile("testdata/comment-v1.md")
	if err != nil {
		t.Fatal(err)
	}
	s := githubtest.New(t)
	s.AddComment(7, githubtest.Bot, string(kept))
	c := newTestClient(t, s, newWorkflowGrant(), nil)
	if err := c.PutComment(t.Context(), newComment(4, "a", "older")); !errors.Is(err, ErrSuperseded) {
		t.Errorf("an older run got %v", err)
	}
	putComment(t, c, newComment(6, "c", "newer"))
	assertComments(t, s, "newer")
}

func TestOlderCommitNeverOverwritesNewer(t *testing.T) {
	s := githubtest.New(t)
	c := newTestClient(t, s, newWorkflowGrant(), nil)
	putComment(t, c, newComment(30, "new", "new"))
	putComment(t, c, newComment(10, "new", "the same commit again"))
	if err := c.PutComment(t.Context(), newComment(20, "old", "old")); !errors.Is(err, ErrSuperseded) {
		t.Errorf("got %v, expected ErrSuperseded", err)
	}
	assertComments(t, s, "the same commit again")

	putComment(t, c, newComment(40, "old", "force-pushed back"))
	assertComments(t, s, "force-pushed back")
}

func TestFailedPostNeverDuplicates(t *testing.T) {
	for name, fault := range map[string]githubtest.Fault{
		"refused":            {Status: 502},
		"reply lost":         {Status: 502, Applied: true},
		"connection dropped": {Applied: true},
		"reply garbled":      {Status: 201, Body: "<html>", Applied: true},
		"rate limited":       {Status: 429},
	} {
		t.Run(name, func(t *testing.T) {
			s := githubtest.New(t)
			failFirstRequests(s, 2, "POST", fault)
			putComment(t, newTestClient(t, s, newWorkflowGrant(), nil), newComment(1, "a", "only"))
			assertComments(t, s, "only")
			if requests := strings.Join(s.DrainRequests(), "\n"); strings.Contains(requests, "DELETE") {
				t.Errorf("a duplicate was posted and then removed:\n%s", requests)
			}
		})
	}
}

func TestPostAttemptsAreBounded(t *testing.T) {
	s := githubtest.New(t)
	failFirstRequests(s, 99, "POST", githubtest.Fault{Status: 500})
	err := newTestClient(t, s, newWorkflowGrant(), nil).PutComment(t.Context(), newComment(1, "a", "x"))
	if posts := strings.Count(strings.Join(s.DrainRequests(), " "), "POST"); err == nil || posts != maxPostAttempts {
		t.Errorf("got %v after %d posts", err, posts)
	}
}

func TestConcurrentFirstCommentsKeepNewerReport(t *testing.T) {
	for rival, expected := range map[int64]string{1: "ours", 3: "rival"} {
		s := githubtest.New(t)
		s.InjectFaults(func(r *http.Request) *githubtest.Fault {
			if r.Method == http.MethodPost {
				s.AddComment(7, githubtest.Bot, newComment(rival, "b", "rival").buildRequest().Body)
			}
			return nil
		})
		err := newTestClient(t, s, newWorkflowGrant(), nil).PutComment(t.Context(), newComment(2, "a", "ours"))
		if errors.Is(err, ErrSuperseded) != (expected == "rival") {
			t.Errorf("against run %d: %v", rival, err)
		}
		assertComments(t, s, expected)
	}
}
