package redact

import (
	"io"
	"strings"
	"sync"
)

// A Writer redacts one stream, in which a key may span several writes. It is safe for concurrent use.
type Writer struct {
	redactor    *Redactor
	destination io.Writer

	mu sync.Mutex
	// pending is the stream's last word, which the next write may complete to a key.
	pending string
}

// NewWriter returns a Writer to destination. The caller must call [Writer.Flush] when the stream ends.
func (r *Redactor) NewWriter(destination io.Writer) *Writer {
	return &Writer{redactor: r, destination: destination}
}

func (w *Writer) Write(p []byte) (int, error) {
	if len(w.redactor.keys) == 0 {
		return w.destination.Write(p)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	text := w.redactor.ReplaceKeys(w.pending + string(p))
	maxEscapedKeyLength := len(`\\u0000`) * len(w.redactor.keys[0])
	end := max(strings.LastIndexAny(text, " \n")+1, len(text)-maxEscapedKeyLength)
	w.pending = text[end:]
	_, err := io.WriteString(w.destination, text[:end])
	return len(p), err
}

// Flush writes the text that [Writer.Write] has buffered.
func (w *Writer) Flush() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	_, err := io.WriteString(w.destination, w.redactor.ReplaceKeysInTruncated(w.pending))
	w.pending = ""
	return err
}
