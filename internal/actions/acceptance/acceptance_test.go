package acceptance

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/verdict"
	"github.com/org/fathom-bench/internal/github"
)

// A fakeClient gives write access only to ann.
type fakeClient struct {
	comments []github.PullRequestComment
	err      error
}

func (c fakeClient) ListComments(context.Context, int) ([]github.PullRequestComment, error) {
	return c.comments, c.err
}

func (fakeClient) CanWrite(_ context.Context, login string) (bool, error) { return login == "ann", nil }

func TestApplyAcceptsOnlyMaintainerCommandsAndKeepsItsInput(t *testing.T) {
	original := &bench.Comparison{Rows: []bench.Row{
		{Suite: "s", Name: "A", Verdict: verdict.Regressed, Reason: "over the limit"}, {Suite: "s", Name: "B", Verdict: verdict.Regressed},
	}}
	client := fakeClient{comments: []github.PullRequestComment{{Author: "ann", Body: "/fathom accept A: intended"}, {Author: "tim", Body: "/fathom accept B: please"}}}
	c, rejections, err := Resolver{Client: client, PullRequest: 7}.Apply(t.Context(), original)
	if err != nil || !slices.Equal(rejections, []string{"tim asked to accept B, but has no write access."}) {
		t.Fatalf("rejections %q, error %v", rejections, err)
	}
	if row := c.Rows[0]; row.Verdict != verdict.Accepted || row.Reason != "over the limit" || *row.Acceptance != (bench.Acceptance{By: "ann", Reason: "intended"}) {
		t.Errorf("accepted row: %+v", row)
	}
	if c.Verdict != bench.Fail || original.Rows[0].Verdict != verdict.Regressed {
		t.Errorf("verdict %s, original row %+v", c.Verdict, original.Rows[0])
	}
}

func TestApplyClearsAcceptancesIfCommentsAreUnavailable(t *testing.T) {
	forged := &bench.Comparison{Rows: []bench.Row{{Suite: "s", Name: "A", Verdict: verdict.Accepted, Acceptance: &bench.Acceptance{By: "ann"}}}}
	client := fakeClient{err: errors.New("server error")}
	c, _, err := Resolver{Client: client, PullRequest: 7}.Apply(t.Context(), forged)
	if !errors.Is(err, client.err) || c.Verdict != bench.Fail || c.Rows[0].Acceptance != nil {
		t.Errorf("error %v, comparison %+v", err, c)
	}
}
