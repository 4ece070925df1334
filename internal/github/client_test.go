package github

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/org/fathom-bench/internal/github/githubtest"
)

func newTestClient(t *testing.T, s *githubtest.Server, grant githubtest.Grant, run *githubtest.Run) *Client {
	t.Helper()
	config := Config{APIURL: s.APIURL, Repository: githubtest.Repository, Token: s.IssueToken(grant), Backoff: time.Microsecond}
	if run != nil {
		config.ResultsURL, config.RuntimeToken = s.ResultsURL, run.RuntimeToken
	}
	c, err := New(config)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func newWorkflowGrant() githubtest.Grant { return githubtest.Grant{Login: githubtest.Bot} }

// failFirstRequests answers the first n requests whose "METHOD /path" contains match with fault.
func failFirstRequests(s *githubtest.Server, n int, match string, fault githubtest.Fault) {
	s.InjectFaults(func(r *http.Request) *githubtest.Fault {
		if n == 0 || !strings.Contains(r.Method+" "+r.URL.Path, match) {
			return nil
		}
		n--
		return &fault
	})
}

func TestRetriesAreBoundedAndOnlyForTransientFailures(t *testing.T) {
	inAnHour := strconv.FormatInt(time.Now().Add(time.Hour).Unix(), 10)
	for name, test := range map[string]struct {
		fault           githubtest.Fault
		times, requests int
		err             string
	}{
		"an outage that passes":  {githubtest.Fault{Status: 502}, 2, 3, ""},
		"a dropped connection":   {githubtest.Fault{}, 1, 2, ""},
		"a truncated reply":      {githubtest.Fault{Status: 201, Header: http.Header{"Content-Length": {"99"}}, Body: "{"}, 1, 2, ""},
		"a lasting outage":       {githubtest.Fault{Status: 503}, 99, maxAttempts, "503: Service Unavailable"},
		"a short limit, as 403":  {githubtest.Fault{Status: 403, Header: http.Header{"Retry-After": {"0"}}}, 1, 2, ""},
		"a short limit, as 429":  {githubtest.Fault{Status: 429}, 1, 2, ""},
		"a long secondary limit": {githubtest.Fault{Status: 403, Header: http.Header{"Retry-After": {"3600"}}}, 99, 1, "403"},
		"a spent primary limit":  {githubtest.Fault{Status: 403, Header: http.Header{"X-Ratelimit-Remaining": {"0"}, "X-Ratelimit-Reset": {inAnHour}}}, 99, 1, "403"},
		"a bad request":          {githubtest.Fault{Status: 422, Body: `{"message":"No commit found"}`}, 99, 1, "422: No commit found"},
		"an endless reply":       {githubtest.Fault{Status: 201, Body: strings.Repeat(" ", maxResponseBytes+1)}, 99, 1, "larger than 32 MiB"},
	} {
		t.Run(name, func(t *testing.T) {
			s := githubtest.New(t)
			failFirstRequests(s, test.times, "", test.fault)
			err := newTestClient(t, s, newWorkflowGrant(), nil).CreateCheck(t.Context(), Check{"c", strings.Repeat("a", 40), Success, "t", "s", nil})
			if test.err == "" && (err != nil || len(s.Checks()) != 1) || test.err != "" && (err == nil || !strings.Contains(err.Error(), test.err)) {
				t.Errorf("got %v and %d checks, expected the error %q", err, len(s.Checks()), test.err)
			}
			if errors.Is(err, ErrForbidden) {
				t.Errorf("%v was taken for a missing permission", err)
			}
			if got := len(s.DrainRequests()); got != test.requests {
				t.Errorf("made %d requests, expected %d", got, test.requests)
			}
		})
	}
}

func TestReadOnlyTokenIsForbiddenAtOnce(t *testing.T) {
	s := githubtest.New(t)
	c := newTestClient(t, s, githubtest.Grant{ReadOnly: true}, nil)
	for _, err := range []error{c.CreateCheck(t.Context(), Check{}), c.PutComment(t.Context(), Comment{PullRequest: 1, Body: "x"})} {
		if !errors.Is(err, ErrForbidden) {
			t.Errorf("got %v, expected ErrForbidden", err)
		}
	}
	if requests := s.DrainRequests(); len(requests) != 3 {
		t.Errorf("a refusal was tried again: %q", requests)
	}
}

func TestUnresponsiveServerTimesOut(t *testing.T) {
	s := githubtest.New(t)
	s.InjectFaults(func(r *http.Request) *githubtest.Fault {
		<-r.Context().Done()
		return nil
	})
	c, err := New(Config{APIURL: s.APIURL, Repository: githubtest.Repository, Backoff: time.Microsecond, Timeout: 10 * time.Millisecond})
	if err == nil {
		_, err = c.GetDefaultBranch(t.Context())
	}
	if !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestSecondaryRateLimitDefaultsToOneMinute(t *testing.T) {
	wait, limited := parseRateLimit(&http.Response{StatusCode: http.StatusForbidden}, []byte(`{"message":"You have exceeded a secondary rate limit."}`), time.Second)
	if wait != time.Minute || !limited {
		t.Errorf("got %v, %v", wait, limited)
	}
}
