package redact

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/google/pprof/profile"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/internal/actions/workflow"
)

const outputNote = "The output of what failed is in the job log only, since it may contain secrets."

// RedactComparison redacts c in place. The output of measured code may contain a
// secret in any encoding, so it is moved from c to jobLog.
func (r *Redactor) RedactComparison(c *bench.Comparison, jobLog io.Writer) {
	log := outputLog{writer: jobLog}
	r.redactFields(c)
	var causes []*bench.Cause // several rows may point to one Cause
	for i := range c.Rows {
		row := &c.Rows[i]
		log.moveOutput(row.Suite, row.Name, &row.Output)
		if row.Cause != nil && !slices.Contains(causes, row.Cause) {
			causes, row.Cause.Profiles = append(causes, row.Cause), redactProfiles(r, row.Cause.Profiles, row.Name)
		}
	}
	if len(log.written) > 0 {
		c.Notes = append(c.Notes, outputNote)
	}
}

// RedactResults redacts results in place, and moves the output of measured code to jobLog.
func (r *Redactor) RedactResults(results *bench.Results, jobLog io.Writer) {
	log := outputLog{writer: jobLog}
	r.redactFields(results)
	for _, failures := range [][]bench.Failure{results.Failures, results.Skipped} {
		for i := range failures {
			log.moveOutput(failures[i].Suite, failures[i].Name, &failures[i].Output)
		}
	}
	if len(log.written) > 0 {
		results.Notes = append(results.Notes, outputNote)
	}
}

// An outputLog writes each distinct output to the log once, with its lines intact so that masks apply.
type outputLog struct {
	writer  io.Writer
	written []string
}

func (l *outputLog) moveOutput(suite, name string, output *string) {
	if *output != "" && !slices.Contains(l.written, *output) {
		l.written = append(l.written, *output)
		fmt.Fprintf(l.writer, "Output of %s:\n%s\n\n", strings.TrimSpace(suite+" "+name), *output)
	}
	*output = ""
}

// redactProfiles redacts the strings and file names of one benchmark's pprof files, and drops those that do not parse.
func redactProfiles(r *Redactor, profiles map[string][]byte, redactedName string) map[string][]byte {
	redacted := map[string][]byte{}
	for fileName, content := range profiles {
		p, err := profile.ParseData(content)
		if err != nil {
			continue
		}
		for _, target := range []any{&p.Function, &p.Mapping, &p.Comments} {
			r.redactFields(target)
		}
		for _, sample := range p.Sample {
			labels := map[string][]string{}
			for key, values := range sample.Label {
				r.redactFields(&values)
				labels[r.RedactText(key)] = values
			}
			sample.Label = labels
		}
		// The part before the first dot is derived from the benchmark's name.
		if stem, extension, _ := strings.Cut(fileName, "."); strings.Contains(redactedName, "***") {
			fileName = fmt.Sprintf("%s-%.4x.%s", workflow.BuildSlug(redactedName), sha256.Sum256([]byte(stem)), extension)
		}
		var encoded bytes.Buffer
		if p.Write(&encoded) == nil {
			redacted[fileName] = encoded.Bytes()
		}
	}
	return redacted
}
