// Package scripted implements a mock model provider that needs no API key. It is a loopback
// HTTP server that replies from scripts on all three protocols, streamed or not, and validates
// requests as the real providers do.
package scripted

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/org/fathom-bench/bench/live/internal/loopback"
	"github.com/org/fathom-bench/bench/live/provider"
)

// Config configures a [Server].
type Config struct {
	Scripts []Script
	// Latency is the duration of each successful response. A stream waits half of it before
	// the first event and half before the last.
	Latency time.Duration
	// Fault, if set, chooses the fault of the nth valid request, counting from 1.
	// It may be called concurrently.
	Fault func(n int) Fault
}

// A Server is a running scripted provider. It accepts any model name and any non-empty API
// key.
type Server struct {
	config   Config
	server   *loopback.Server
	requests atomic.Int64
}

// Start starts a server on a free loopback port.
func Start(config Config) (*Server, error) {
	for _, script := range config.Scripts {
		for i, turn := range script.Turns {
			if len(turn) == 0 {
				return nil, fmt.Errorf("script %q: turn %d has no calls", script.Prompt, i+1)
			}
			for _, c := range turn {
				if len(c.Arguments) > 0 && json.Unmarshal(c.Arguments, new(map[string]any)) != nil {
					return nil, fmt.Errorf("script %q: turn %d: the arguments of %s are not a JSON object", script.Prompt, i+1, c.Name)
				}
			}
		}
	}
	s := &Server{config: config}
	var err error
	if s.server, err = loopback.Serve(s.handleRequest); err != nil {
		return nil, fmt.Errorf("starting the scripted provider: %w", err)
	}
	return s, nil
}

// Endpoint returns the server's endpoint for protocol w.
func (s *Server) Endpoint(w provider.Wire) provider.Endpoint {
	return w.At(s.server.Origin, "scripted-provider-key")
}

// Endpoints returns the server's endpoint for each protocol.
func (s *Server) Endpoints() []provider.Endpoint {
	var all []provider.Endpoint
	for _, w := range provider.Wires() {
		all = append(all, s.Endpoint(w))
	}
	return all
}

// Close stops the server and aborts requests in flight.
func (s *Server) Close() { s.server.Close() }

func (s *Server) handleRequest(w http.ResponseWriter, r *http.Request) {
	receivedAt := time.Now()
	in, err := provider.ReadRequest(r)
	if err == nil {
		err = validateRequest(in, r)
	}
	var chunks [][]byte
	fault := None
	if err == nil {
		if n := s.requests.Add(1); s.config.Fault != nil {
			fault = s.config.Fault(int(n))
		}
		chunks, err = s.buildResponse(in, fault)
	}
	if err != nil {
		in.Wire.WriteError(w, err)
		return
	}

	w.Header().Set("Content-Type", in.ContentType())
	if !in.Request.Stream && fault != CutStream {
		w.Header().Set("Content-Length", strconv.Itoa(len(chunks[0])))
	}
	for i, chunk := range chunks {
		delay := s.config.Latency
		if i < len(chunks)-1 {
			delay /= 2
		}
		if wait := delay - time.Since(receivedAt); wait > 0 {
			select {
			case <-time.After(wait):
			case <-r.Context().Done():
				return
			}
		}
		loopback.WriteChunk(w, chunk)
	}
	if fault == CutStream {
		panic(http.ErrAbortHandler)
	}
}

// buildResponse returns the chunks of the response body for in, with fault applied.
func (s *Server) buildResponse(in *provider.Incoming, fault Fault) ([][]byte, error) {
	if err := fault.buildError(in); err != nil {
		return nil, err
	}
	r := &in.Request
	script, err := selectScript(s.config.Scripts, r)
	if err != nil {
		return nil, err
	}
	reply := provider.Reply{Message: script.buildNextMessage(r), Finish: provider.Stopped}
	if fault == SkipCalls {
		reply.Message = script.buildFinalMessage()
	}
	usage := computeUsage(r, reply.Message)
	if r.MaxTokens > 0 && usage.Output > r.MaxTokens {
		reply = provider.Reply{Message: provider.Message{Role: provider.Model}, Finish: provider.Truncated}
		usage.Output = r.MaxTokens
	}
	if fault != NoUsage && in.RequestsUsage() {
		reply.Usage = &usage
	}
	chunks, err := in.Wire.EncodeReply(r, reply)
	if err != nil {
		return nil, err
	}
	return fault.corruptChunks(in, chunks), nil
}
