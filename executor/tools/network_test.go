package tools_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"sync"
	"testing"

	"github.com/org/fathom-bench/executor/tools"
)

// publicAddress is reserved for documentation, so the guard allows it and no real host has it.
const publicAddress = "203.0.113.7"

// forbidNetwork returns options in which any DNS lookup or dial fails the test.
func forbidNetwork(t testing.TB, options tools.Options) tools.Options {
	options.Resolve = func(_ context.Context, host string) ([]netip.Addr, error) {
		t.Errorf("resolved %s", host)
		return nil, errors.New("offline")
	}
	options.Dial = func(_ context.Context, _, address string) (net.Conn, error) {
		t.Errorf("dialed %s", address)
		return nil, errors.New("offline")
	}
	return options
}

// A fakeNetwork resolves names from a table and connects every dial to one loopback server, so a
// defect in the guard cannot reach any other host.
type fakeNetwork struct {
	server *httptest.Server

	mu       sync.Mutex
	hosts    map[string][]string
	dialed   []string
	requests []string
}

func newFakeNetwork(t *testing.T, handler http.HandlerFunc) *fakeNetwork {
	n := &fakeNetwork{hosts: map[string][]string{
		"site.test": {publicAddress}, "www.site.test": {publicAddress}, "other.test": {publicAddress},
		"inside.test": {"127.0.0.1"}, "both.test": {publicAddress, "::1"},
	}}
	n.server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		n.mu.Lock()
		n.requests = append(n.requests, r.Host+r.URL.Path)
		n.mu.Unlock()
		handler(w, r)
	}))
	t.Cleanup(n.server.Close)
	return n
}

func (n *fakeNetwork) newWorkspace(t *testing.T, options tools.Options) *workspace {
	options.Resolve = func(_ context.Context, host string) (addresses []netip.Addr, err error) {
		n.mu.Lock()
		defer n.mu.Unlock()
		for _, address := range n.hosts[host] {
			addresses = append(addresses, netip.MustParseAddr(address))
		}
		if addresses == nil {
			err = fmt.Errorf("no such host %s", host)
		}
		return addresses, err
	}
	options.Dial = func(ctx context.Context, _, address string) (net.Conn, error) {
		n.mu.Lock()
		n.dialed = append(n.dialed, address)
		n.mu.Unlock()
		return new(net.Dialer).DialContext(ctx, "tcp", n.server.Listener.Addr().String())
	}
	return newWorkspace(t, options, nil)
}

func (n *fakeNetwork) getHistory() (dialed, requests []string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	return slices.Clone(n.dialed), slices.Clone(n.requests)
}
