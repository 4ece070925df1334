package main

import (
	"bytes"
	"io"
	"os"
	"strings"
	"unicode"

	"golang.org/x/term"

	"github.com/org/fathom-bench/internal/process"
	"github.com/org/fathom-bench/report"
)

// A console holds the standard streams and environment variables of a command.
type console struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	env            []string
	// ownsProcess allows changes to process-wide state. It is false when a test calls run.
	ownsProcess bool
}

func (con console) getenv(name string) string { return process.Getenv(con.env, name) }

// getTerminalWidth returns the column count of w, or 0 if w is not a terminal.
func getTerminalWidth(w io.Writer) int {
	file, ok := w.(*os.File)
	if !ok {
		return 0
	}
	columns, _, _ := term.GetSize(int(file.Fd()))
	return columns
}

func (con console) isTerminal(w io.Writer) bool {
	return getTerminalWidth(w) > 0 && con.getenv("TERM") != "dumb"
}

// writeReport writes the output of render to file, or to stdout if file is empty.
func (con console) writeReport(format report.Format, file string, render func(io.Writer, report.Options) error) error {
	opts := report.Options{Format: format}
	if file == "" {
		opts.Width, opts.Color = getTerminalWidth(con.stdout), con.isTerminal(con.stdout) && con.getenv("NO_COLOR") == ""
		return render(con.stdout, opts)
	}
	var rendered bytes.Buffer
	if err := render(&rendered, opts); err != nil {
		return err
	}
	return con.writeOutput(file, rendered.Bytes())
}

// replaceControlCharacters prevents terminal escape injection through text that measured code printed.
func replaceControlCharacters(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}
