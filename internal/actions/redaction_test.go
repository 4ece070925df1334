package actions

import (
	"archive/zip"
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/pprof/profile"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/verdict"
	"github.com/org/fathom-bench/internal/github/githubtest"
)

// encodeProfile returns a pprof file with text as a function's name and as a label.
func encodeProfile(t *testing.T, text string) []byte {
	function := &profile.Function{ID: 1, Name: text}
	location := &profile.Location{ID: 1, Line: []profile.Line{{Function: function}}}
	p := &profile.Profile{
		SampleType: []*profile.ValueType{{Type: "cpu", Unit: "nanoseconds"}}, Function: []*profile.Function{function}, Location: []*profile.Location{location},
		Sample: []*profile.Sample{{Location: []*profile.Location{location}, Value: []int64{1}, Label: map[string][]string{"key": {text}}}},
	}
	var encoded bytes.Buffer
	if err := p.Write(&encoded); err != nil {
		t.Fatal(err)
	}
	return encoded.Bytes()
}

func decodeProfile(t testing.TB, content []byte) string {
	p, err := profile.ParseData(content)
	if err != nil {
		t.Fatal(err)
	}
	return p.String()
}

// collectPublishedText returns all that job made visible outside its log.
func (p project) collectPublishedText(job *githubtest.Job) string {
	report, _ := os.ReadFile(filepath.Join(job.Vars["RUNNER_TEMP"], job.ReadOutputs()["json-file"]))
	text := fmt.Sprint(p.Comments(7), p.Checks(), job.ReadSummary(), job.ReadOutputs(), string(report))
	for _, artifact := range p.Artifacts() {
		archive, err := zip.NewReader(bytes.NewReader(artifact.Zip), int64(len(artifact.Zip)))
		if err != nil {
			p.t.Fatal(err)
		}
		for _, file := range archive.File {
			content := githubtest.ExtractFile(p.t, artifact.Zip, file.Name)
			if strings.HasSuffix(file.Name, ".pprof") {
				content = []byte(decodeProfile(p.t, content))
			}
			text += artifact.Name + file.Name + string(content)
		}
	}
	return text
}

func TestNoSecretReachesAnyDestination(t *testing.T) {
	// Every secret, and every line of one, contains qzx.
	for name, test := range map[string]struct{ variable, value, printed string }{
		"any name":     {"CONNECTION", "qzx8Kd93hfLw0qzx", "qzx8Kd93hfLw0qzx"},
		"short":        {"DB_PASSWORD", "qzx7", "qzx7"},
		"GitHub-like":  {"GITHUB_APP_PEM", "qzxswordfish", "qzxswordfish"},
		"one line":     {"CERTIFICATE", "-----BEGIN-----\r\nqzxAAAA1\r\nqzxBBBB2\r\n", "qzxBBBB2"},
		"URL password": {"DATABASE_URL", "postgres://app:qzx%2Fpw9@db/app", "qzx/pw9"},
		"Go name":      {"PHRASE", "qzx one qzx", "qzx_one_qzx"},
		"interpolated": {"INPUT_RUN", "sh a --key='qzx8Kd93' -v", "qzx8Kd93"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			text := "Connect/" + test.printed
			const output = "reversed or encrypted, as xzq is"
			s := &fakePipeline{verdict: verdict.Regressed, rowCount: 2}
			s.edit = func(c *bench.Comparison) {
				c.Rows[0].Suite, c.Rows[0].Name, c.Rows[0].Cause = text, text, &bench.Cause{
					Summary: text, Functions: []bench.Function{{Name: text}}, Lines: []bench.Line{{File: "b", Line: 1, Message: text}},
					Profiles: map[string][]byte{"Connect-qzx-0a1b2c3d.cpu.head.pprof": encodeProfile(t, text)},
				}
				c.Rows[1] = bench.Failure{Suite: "widget", Name: "Fail", Reason: text, Output: output}.Row(verdict.Failed, bench.Paired)
				c.Notes, c.Reproduce = []string{text}, []string{"fathom compare --run '" + text + "'"}
			}
			s.editResults = func(r *bench.Results) {
				r.Results[0].Name, r.Failures = text, []bench.Failure{{Suite: "widget", Reason: text, Output: output}}
			}
			for _, job := range []*githubtest.Job{p.NewPushJob("main"), p.newPullRequestJob()} {
				job.Vars[test.variable] = test.value
				assertContains(t, p.runStep(job, s, 2).log, output)
				published := p.collectPublishedText(job)
				assertContains(t, published, "Connect/***"+test.variable+"***", "job log")
				if i := max(strings.Index(published, "qzx"), strings.Index(published, "xzq")); i >= 0 {
					t.Errorf("%s published %q", job.Run.Event, published[max(0, i-60):i+3])
				}
			}
			assertContains(t, p.getOnlyComment(), fmt.Sprintf("job log](%s/%s/actions/runs/", p.URL, githubtest.Repository))
		})
	}
}

func TestPublicValuesAreNotRedacted(t *testing.T) {
	p := newProject(t)
	base := p.Commit("main", ".github/workflows/bench.yml", "env:\n  POSTGRES_PASSWORD: postgres\nwith:\n  run: hyperfine3 Compress\n", "scripts/bench.sh", "")
	job := p.newPullRequestJob()
	for name, value := range map[string]string{
		"VERBOSE": "true", "COUNT": "1", "SIZE": "100000", "MODE": "production", "USE_AUTH": "true", "STATE": "regressed", "POSTGRES_PASSWORD": "postgres",
		"PROJECT": "widget", "BASE_SHA": base, "CACHE": job.Root, "INPUT_RUN": "hyperfine3 Compress scripts/bench.sh -benchmem ./...",
	} {
		job.Vars[name] = value
	}
	name := "Compress/postgres/true/1/100000/production"
	s := newRegressedPipeline()
	s.edit = func(c *bench.Comparison) {
		c.Rows[0].Name, c.Notes = name, []string{job.Vars["INPUT_RUN"], job.Root}
		c.Reproduce = nil
	}
	p.runStep(job, s, 1)
	if published := strings.ReplaceAll(p.collectPublishedText(job), "***BASE_SHA***", ""); strings.Contains(published, "***") || !strings.Contains(published, name) || job.ReadOutputs()["base"] != base {
		t.Errorf("something was redacted:\n%s", p.getOnlyComment())
	}
}
