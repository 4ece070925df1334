package formats

import (
	"strings"

	"github.com/tidwall/gjson"
)

func isGoEvent(value gjson.Result) bool {
	return hasPaths(value, "Action") && getFirstPresent(value, "Package", "ImportPath", "Output").Exists()
}

// parseGoEvent parses one event of go test -json. Events contain fragments of the text output, and those of
// different packages are interleaved.
func parseGoEvent(c *collector, event gjson.Result) {
	pkg := event.Get("Package").Str
	stream := c.getGoStream(pkg)
	switch action := event.Get("Action").Str; action {
	case "output":
		stream.awaitsFinalEvent = pkg != ""
		for fragment := range strings.Lines(event.Get("Output").Str) {
			if stream.partialLine.WriteString(fragment); strings.HasSuffix(fragment, "\n") {
				stream.parseLine(event.Index, stream.partialLine.String())
				stream.partialLine.Reset()
			}
		}
	case "start":
		stream.awaitsFinalEvent = pkg != ""
	case "pass", "fail", "skip":
		stream.awaitsFinalEvent = stream.awaitsFinalEvent && hasPaths(event, "Test")
	}
}
