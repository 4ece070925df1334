package mcp

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"github.com/org/fathom-bench/internal/process"
)

const (
	// maxLineBytes is the maximum size of one message.
	maxLineBytes = 64 << 20
	// messageQueueSize is the number of messages that can wait for the client to decode them.
	messageQueueSize = 64
)

// A transport connects the client to a server's pipes. It records timestamps at the pipes, so that the client's
// encoding and decoding are not measured.
type transport struct {
	requests, replies *os.File
	messages          chan []byte
	unread            []byte
	closed            chan struct{}
	close             func()

	mu      sync.Mutex
	traffic trafficStats
	err     error
}

// trafficStats describes the messages that have passed through a transport.
type trafficStats struct {
	// requestTime is the start of the first write, and responseTime is the end of the read of the last response.
	requestTime, responseTime time.Time
	// readDelay is the time from the arrival of the last response until responseTime.
	readDelay time.Duration
	// bytes is the length of the results, as the server wrote them.
	bytes int
}

// newTransport starts reading replies. It writes lines that are not JSON-RPC to log.
func newTransport(requests, replies *os.File, log io.Writer) *transport {
	t := &transport{requests: requests, replies: replies, messages: make(chan []byte, messageQueueSize), closed: make(chan struct{})}
	t.close = sync.OnceFunc(func() {
		close(t.closed)
		t.closeRequests()
		_ = replies.Close() // no further reads follow
	})
	replies.Fd() // switches to blocking reads, whose scheduling delay can be measured
	go t.receiveMessages(log)
	return t
}

func (t *transport) receiveMessages(log io.Writer) {
	defer close(t.messages)
	replies := &timestampingReader{file: t.replies, waker: process.NewWakeupMeter()}
	defer replies.waker.Close()
	lines := bufio.NewScanner(replies)
	lines.Buffer(make([]byte, 64<<10), maxLineBytes)
	for lines.Scan() {
		line := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\uFEFF")))
		if !bytes.HasPrefix(line, []byte("{")) || !gjson.GetBytes(line, "jsonrpc").Exists() {
			fmt.Fprintf(log, "%s\n", line)
			continue
		}
		if result := gjson.GetBytes(line, "result"); result.Exists() {
			t.mu.Lock()
			t.traffic.responseTime, t.traffic.readDelay, t.traffic.bytes = replies.last, replies.readDelay, t.traffic.bytes+len(result.Raw)
			t.mu.Unlock()
		}
		select {
		case t.messages <- append(bytes.Clone(line), '\n'):
		case <-t.closed:
			return
		}
	}
	if lines.Err() != nil {
		t.recordError(lines.Err())
	}
	t.recordError(io.EOF)
}

// A timestampingReader records the end time and scheduling delay of the last read from file.
type timestampingReader struct {
	file      *os.File
	waker     *process.WakeupMeter
	last      time.Time
	readDelay time.Duration
}

func (r *timestampingReader) Read(p []byte) (n int, err error) {
	r.last, r.readDelay = r.waker.MeasureWakeup(func() { n, err = r.file.Read(p) })
	return n, err
}

func (t *transport) Read(p []byte) (int, error) {
	if len(t.unread) == 0 {
		select {
		case t.unread = <-t.messages:
		case <-t.closed:
		}
	}
	if len(t.unread) == 0 {
		return 0, io.EOF
	}
	n := copy(p, t.unread)
	t.unread = t.unread[n:]
	return n, nil
}

func (t *transport) Write(p []byte) (int, error) {
	t.mu.Lock()
	if t.traffic.requestTime.IsZero() {
		t.traffic.requestTime = time.Now()
	}
	t.mu.Unlock()
	n, err := t.requests.Write(p)
	if err != nil {
		t.recordError(err)
	}
	return n, err
}

// Close does nothing, so that the client cannot stop the server before its failure is diagnosed.
func (t *transport) Close() error { return nil }

// closeRequests closes the server's standard input.
func (t *transport) closeRequests() {
	_ = t.requests.Close() // fails only when it is closed
}

// takeTraffic returns the traffic since the last call.
func (t *transport) takeTraffic() (traffic trafficStats) {
	t.mu.Lock()
	defer t.mu.Unlock()
	traffic, t.traffic = t.traffic, trafficStats{}
	return traffic
}

func (t *transport) recordError(err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.err == nil {
		t.err = err
	}
}

// getPipeError returns the first failure of either pipe, or nil.
func (t *transport) getPipeError() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.err
}
