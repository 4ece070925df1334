package github

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/org/fathom-bench/internal/github/githubtest"
)

func newSource() Source {
	return Source{Name: "baseline", Branch: "main", Workflow: githubtest.Workflow}
}

func startPushRun(s *githubtest.Server) *githubtest.Run {
	return s.StartRun(githubtest.Run{Event: "push", Branch: "main", SHA: "abc"})
}

// downloadNewest returns the file "f" of the newest artifact, or nil if none is listed.
func downloadNewest(t *testing.T, c *Client) ([]byte, error) {
	t.Helper()
	list, err := c.ListArtifacts(t.Context(), newSource(), "abc")
	if err != nil || len(list) == 0 {
		return nil, err
	}
	files, err := c.Download(t.Context(), list[0], "f")
	return files["f"], err
}

func TestUploadCanBeReadBack(t *testing.T) {
	s := githubtest.New(t)
	c := newTestClient(t, s, newWorkflowGrant(), startPushRun(s))
	// Every request fails once, and the retry must resend the whole body.
	fail := false
	s.InjectFaults(func(*http.Request) *githubtest.Fault {
		if fail = !fail; fail {
			return &githubtest.Fault{Status: 503}
		}
		return nil
	})
	upload := Upload{Name: "baseline", Files: Files{"f": []byte("numbers"), "in/directory": nil}}
	if _, err := c.Upload(t.Context(), upload); err != nil {
		t.Fatal(err)
	}
	if got, err := downloadNewest(t, c); string(got) != "numbers" {
		t.Errorf("read back %q, %v", got, err)
	}
	s.InjectFaults(func(*http.Request) *githubtest.Fault { return nil })
	if _, err := c.Upload(t.Context(), upload); !errors.Is(err, ErrNameTaken) {
		t.Errorf("second upload: got %v, expected ErrNameTaken", err)
	}
}

func TestInterruptedUploadIsRetriedAndListed(t *testing.T) {
	for match, fault := range map[string]githubtest.Fault{
		"CreateArtifact":   {Status: 502, Applied: true},
		"Create":           {Applied: true},
		"PUT":              {Status: 403},
		"Finalize":         {Status: 403},
		"FinalizeArtifact": {Status: 200, Body: "<html>", Applied: true},
	} {
		s := githubtest.New(t)
		run := startPushRun(s)
		c := newTestClient(t, s, newWorkflowGrant(), run)
		failFirstRequests(s, 1, match, fault)
		name, err := c.Upload(t.Context(), Upload{Name: "baseline", Files: Files{"f": []byte("numbers")}})
		if stored := s.Artifacts(); err != nil || stored[len(stored)-1].Name != name {
			t.Fatalf("%s: uploaded %q, %v", match, name, err)
		}
		if got, err := downloadNewest(t, c); string(got) != "numbers" {
			t.Errorf("%s: read back %q, %v", match, got, err)
		}
		if list, err := c.ListArtifacts(t.Context(), newSource()); len(list) != 1 {
			t.Errorf("%s: the branch lists %v, %v", match, list, err)
		}
		if list, err := c.ListRunArtifacts(t.Context(), run.ID, "base"); len(list) != 1 || list[0].Name != "baseline" {
			t.Errorf("%s: the run lists %v, %v", match, list, err)
		}
	}
}

func TestUploadErrorsGiveTheCauseAndNoSignature(t *testing.T) {
	for expected, test := range map[string]struct {
		match string
		fault githubtest.Fault
	}{
		"insufficient usage":        {"Create", githubtest.Fault{Status: 403, Body: `{"msg":"insufficient usage to create artifact"}`}},
		"declined FinalizeArtifact": {"Finalize", githubtest.Fault{Status: 200, Body: `{"ok":false}`}},
		"":                          {"PUT", githubtest.Fault{}},
	} {
		s := githubtest.New(t)
		failFirstRequests(s, 99, test.match, test.fault)
		_, err := newTestClient(t, s, newWorkflowGrant(), startPushRun(s)).Upload(t.Context(), Upload{Name: "n"})
		if err == nil || !strings.Contains(err.Error(), expected) || strings.Contains(err.Error(), "sig=") {
			t.Errorf("got %v, expected %q", err, expected)
		}
	}
}

func TestUploadReadsRepliesInCamelCase(t *testing.T) {
	s := githubtest.New(t)
	failFirstRequests(s, 1, "Create", githubtest.Fault{Status: 200, Body: `{"ok":true,"signedUploadUrl":"` + s.APIURL + `/camel?sig=a=="}`})
	_, _ = newTestClient(t, s, newWorkflowGrant(), startPushRun(s)).Upload(t.Context(), Upload{Name: "n"}) // nothing is stored at that address
	if requests := s.DrainRequests(); !slices.Contains(requests, "PUT /camel") {
		t.Errorf("got %q", requests)
	}
}

func TestListRunArtifactsReturnsNewestOfEachName(t *testing.T) {
	s := githubtest.New(t)
	run := startPushRun(s)
	for i := range 120 {
		s.AddArtifact(githubtest.Artifact{Name: fmt.Sprint("part-", i%110), Run: run, Zip: githubtest.CreateZip(t, "f", fmt.Sprint(i))})
	}
	s.AddArtifact(githubtest.Artifact{Name: "coverage", Run: run})
	s.AddArtifact(githubtest.Artifact{Name: "part-0", Run: startPushRun(s)})
	c := newTestClient(t, s, newWorkflowGrant(), nil)
	for _, s.OldestFirst = range []bool{false, true} {
		list, err := c.ListRunArtifacts(t.Context(), run.ID, "part-")
		if err != nil || len(list) != 110 {
			t.Fatalf("got %d artifacts, %v", len(list), err)
		}
		if files, err := c.Download(t.Context(), list[0], "f"); string(files["f"]) != "110" {
			t.Errorf("%s holds %q, %v", list[0].Name, files["f"], err)
		}
	}
}

func TestOnlyTheBranchsOwnRunsAreTrusted(t *testing.T) {
	for _, test := range []struct {
		run     *githubtest.Run
		trusted bool
	}{
		{&githubtest.Run{Event: "push", Branch: "main"}, true},
		{&githubtest.Run{Event: "schedule", Branch: "main"}, true},
		{&githubtest.Run{Event: "workflow_dispatch", Branch: "main", Workflow: githubtest.Workflow + "@main"}, true},
		{&githubtest.Run{Event: "push", Branch: "main", Fork: true}, false},
		{&githubtest.Run{Event: "push", Branch: "feature"}, false},
		{&githubtest.Run{Event: "pull_request", Branch: "main"}, false},
		{&githubtest.Run{Event: "workflow_run", Branch: "main"}, false},
		{&githubtest.Run{Event: "push", Branch: "main", Workflow: ".github/workflows/other.yml"}, false},
		{nil, false},
	} {
		s := githubtest.New(t)
		a := githubtest.Artifact{Name: "baseline", Zip: githubtest.CreateZip(t, "f", "numbers")}
		if test.run != nil {
			a.Run = s.StartRun(*test.run)
		}
		s.AddArtifact(a)
		if got, err := downloadNewest(t, newTestClient(t, s, newWorkflowGrant(), nil)); (got != nil) != test.trusted || err != nil && !errors.Is(err, ErrUnusable) {
			t.Errorf("%+v: got %q, %v", test.run, got, err)
		}
	}
}

func TestRecentArtifactIsFoundAmongThousandsInEitherOrder(t *testing.T) {
	s := githubtest.New(t)
	for i := range 10_050 {
		s.AddArtifact(githubtest.Artifact{Name: "baseline", Run: &githubtest.Run{Branch: "main", SHA: fmt.Sprint(i)}})
	}
	c := newTestClient(t, s, newWorkflowGrant(), nil)
	for _, s.OldestFirst = range []bool{false, true} {
		list, err := c.ListArtifacts(t.Context(), newSource(), "9900")
		if err != nil || list[0].Commit != "10049" || !slices.ContainsFunc(list, func(a Artifact) bool { return a.Commit == "9900" }) {
			t.Errorf("oldest first %v: got %d artifacts, %v", s.OldestFirst, len(list), err)
		}
		if n := len(s.DrainRequests()); n > 4 {
			t.Errorf("oldest first %v: %d requests", s.OldestFirst, n)
		}
		if _, err := c.ListArtifacts(t.Context(), newSource(), "absent"); err != nil || len(s.DrainRequests()) != maxNamedPages+1 {
			t.Errorf("oldest first %v: the search for an absent commit did not stop at its limit: %v", s.OldestFirst, err)
		}
	}
}

// createArchiveWithDeclaredSize returns an archive with one file of ten bytes whose header declares size.
func createArchiveWithDeclaredSize(t *testing.T, size uint64) []byte {
	var archive bytes.Buffer
	z := zip.NewWriter(&archive)
	w, err := z.CreateRaw(&zip.FileHeader{Name: "f", CompressedSize64: 10, UncompressedSize64: size})
	if err == nil {
		_, err = w.Write(make([]byte, 10))
	}
	if err := errors.Join(err, z.Close()); err != nil {
		t.Fatal(err)
	}
	return archive.Bytes()
}

func TestBadArchivesAreUnusable(t *testing.T) {
	for expected, archive := range map[string][]byte{
		"not a valid zip":     []byte("<html>"),
		"does not exist":      githubtest.CreateZip(t, "other", ""),
		`path "../f"`:         githubtest.CreateZip(t, "f", "", "../f", ""),
		`path "/f"`:           githubtest.CreateZip(t, "/f", ""),
		"more than 256 files": githubtest.CreateZip(t, slices.Repeat([]string{"f", ""}, 257)...),
		"larger than 64 MiB":  createArchiveWithDeclaredSize(t, 1<<40),
		"zip: not a valid":    createArchiveWithDeclaredSize(t, 1),
		"larger than 32 MiB":  make([]byte, maxResponseBytes+1),
	} {
		s := githubtest.New(t)
		s.AddArtifact(githubtest.Artifact{Name: "baseline", Run: startPushRun(s), Zip: archive})
		if _, err := downloadNewest(t, newTestClient(t, s, newWorkflowGrant(), nil)); !errors.Is(err, ErrUnusable) || !strings.Contains(err.Error(), expected) {
			t.Errorf("got %v, expected %q", err, expected)
		}
	}
}

func TestDeletedArtifactIsDistinguishedFromServerError(t *testing.T) {
	for _, test := range []struct {
		match    string
		fault    githubtest.Fault
		unusable bool
	}{
		{"/zip", githubtest.Fault{Status: 410}, true},
		{"/runs/", githubtest.Fault{Status: 404}, true},
		{"/blobs/", githubtest.Fault{Status: 200, Body: string(githubtest.CreateZip(t, "f", "altered"))}, true},
		{"/zip", githubtest.Fault{Status: 500}, false},
		{"/zip", githubtest.Fault{}, false},
		{"/blobs/", githubtest.Fault{Status: 503}, false},
	} {
		s := githubtest.New(t)
		s.AddArtifact(githubtest.Artifact{Name: "baseline", Run: startPushRun(s), Zip: githubtest.CreateZip(t, "f", "numbers")})
		failFirstRequests(s, 99, test.match, test.fault)
		if _, err := downloadNewest(t, newTestClient(t, s, newWorkflowGrant(), nil)); err == nil || errors.Is(err, ErrUnusable) != test.unusable {
			t.Errorf("%d on %s: got %v", test.fault.Status, test.match, err)
		}
	}
}
