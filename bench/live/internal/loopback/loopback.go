// Package loopback runs HTTP servers that listen only on 127.0.0.1.
package loopback

import (
	"net"
	"net/http"
	"time"
)

// A Server is a running HTTP server.
type Server struct {
	// Origin is the server's URL, with no path.
	Origin string
	server *http.Server
}

// Serve serves handler on a free loopback port.
func Serve(handler http.HandlerFunc) (*Server, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	s := &Server{Origin: "http://" + listener.Addr().String(), server: &http.Server{Handler: handler, ReadHeaderTimeout: time.Minute}}
	go func() { _ = s.server.Serve(listener) }() // Serve returns only after Close
	return s, nil
}

// Close stops the server and aborts requests in flight.
func (s *Server) Close() { _ = s.server.Close() }

// WriteChunk writes chunk to w and flushes it. It ignores errors, because a disconnect also
// cancels the request's context.
func WriteChunk(w http.ResponseWriter, chunk []byte) {
	_, _ = w.Write(chunk)
	_ = http.NewResponseController(w).Flush()
}
