// Package tools provides an agent's file, search, shell, parsing and web tools.
//
// [Open] returns the tools for one root directory. File tools are confined to that directory, web
// tools cannot reach internal addresses, and a truncated result reports its untruncated size. The
// shell tool is not confined: it has all the permissions of the process.
package tools

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"net"
	"net/http"
	"net/netip"
	"os"
	"path/filepath"
	"sync"

	"github.com/org/fathom-bench/executor"
	"github.com/org/fathom-bench/executor/internal/secrets"
	"github.com/org/fathom-bench/executor/tools/internal/guard"
)

// Options configure the tools. The zero value selects safe defaults.
type Options struct {
	Limits Limits
	// AllowInternal lets web tools reach loopback, private and link-local addresses.
	AllowInternal bool
	// Resolve looks up a host's addresses. Nil means the system's resolver.
	Resolve func(ctx context.Context, host string) ([]netip.Addr, error)
	// Dial connects to an address that has been resolved and checked. Nil means a [net.Dialer].
	Dial func(ctx context.Context, network, address string) (net.Conn, error)
	// ShellEnv is the shell's environment. Nil means the process's environment without the
	// variables whose names or values suggest a secret.
	ShellEnv []string
	// ShellKeepEnv names the variables that stay in the default environment although they look secret.
	ShellKeepEnv []string
}

// Limits holds the input and output size limits of the tools. A zero field selects its default.
type Limits struct {
	// OutputBytes is the size at which the results of parse_html, extract_json, web_fetch and
	// shell are truncated. The default is 50,000.
	OutputBytes int
	// Upper bounds on a call's limit or max_files argument.
	HTMLItems   int // default 500
	JSONResults int // default 500
	FeedItems   int // default 200
	Symbols     int // default 1000
	MapFiles    int // default 2000
	// Maximum number of lines that glob and grep return.
	GlobPaths   int // default 200
	GrepMatches int // default 100
	// FileBytes is the maximum size of a file that is read or written. The default is 64 MiB.
	FileBytes int
	// DownloadBytes is the maximum size of a response body after decompression. The default is 2
	// MiB.
	DownloadBytes int
}

// Uncut returns limits under which only a call's own arguments truncate its result. The input
// limits keep their defaults.
func Uncut() Limits {
	const unlimited = math.MaxInt32
	return Limits{
		OutputBytes: unlimited, HTMLItems: unlimited, JSONResults: unlimited, FeedItems: unlimited,
		Symbols: unlimited, MapFiles: unlimited, GlobPaths: unlimited, GrepMatches: unlimited,
	}
}

func (l *Limits) fillDefaults() error {
	for limit, defaultValue := range map[*int]int{
		&l.OutputBytes: 50_000, &l.HTMLItems: 500, &l.JSONResults: 500, &l.FeedItems: 200,
		&l.Symbols: 1000, &l.MapFiles: 2000, &l.GlobPaths: 200, &l.GrepMatches: 100,
		&l.FileBytes: 64 << 20, &l.DownloadBytes: 2 << 20,
	} {
		if *limit < 0 {
			return fmt.Errorf("tool limit %d is negative; use 0 for the default", *limit)
		}
		*limit = cmp.Or(*limit, defaultValue)
	}
	return nil
}

// A Set is the tools for one root directory. It is safe for concurrent use.
type Set struct {
	root *os.Root
	// rootPaths holds the root's absolute path, before and after resolving symbolic links.
	rootPaths     [2]string
	limits        Limits
	shellEnv      []string
	shellKeepEnv  []string
	secrets       secrets.Detector
	client        *http.Client
	contentHashes contentHashes
	bufferPool    sync.Pool
}

// Open returns the tools confined to the directory root. The caller must close the Set.
func Open(root string, options Options) (*Set, error) {
	if err := options.Limits.fillDefaults(); err != nil {
		return nil, err
	}
	absolutePath, err := filepath.Abs(root)
	if err != nil {
		return nil, err
	}
	resolved, err := filepath.EvalSymlinks(absolutePath)
	if err != nil {
		return nil, fmt.Errorf("root directory: %w", err)
	}
	opened, err := os.OpenRoot(resolved)
	if err != nil {
		return nil, fmt.Errorf("root directory: %w", err)
	}
	return &Set{
		root:          opened,
		rootPaths:     [2]string{absolutePath, resolved},
		limits:        options.Limits,
		shellEnv:      options.ShellEnv,
		shellKeepEnv:  options.ShellKeepEnv,
		secrets:       secrets.NewDetector(),
		client:        newClient(guard.Dialer{AllowInternal: options.AllowInternal, Resolve: options.Resolve, Dial: options.Dial}),
		contentHashes: newContentHashes(),
		bufferPool:    sync.Pool{New: func() any { return new([]byte) }},
	}, nil
}

// Tools returns every tool, for [executor.NewRegistry].
func (s *Set) Tools() []executor.Tool {
	return []executor.Tool{
		s.newFileReadTool(), s.newFileWriteTool(), s.newFileEditTool(), s.newGlobTool(), s.newGrepTool(), s.newShellTool(),
		s.newParseHTMLTool(), s.newExtractJSONTool(), s.newWebFeedTool(), s.newCodeSymbolsTool(), s.newRepoMapTool(),
		s.newWebFetchTool(), s.newWebCrawlTool(),
	}
}

// Close closes the root directory and any idle connections.
func (s *Set) Close() error {
	s.client.CloseIdleConnections()
	return s.root.Close()
}

// acquireBuffer returns a pooled buffer with unspecified content. Return it with
// [Set.releaseBuffer].
func (s *Set) acquireBuffer() *[]byte { return s.bufferPool.Get().(*[]byte) }

func (s *Set) releaseBuffer(buffer *[]byte) { s.bufferPool.Put(buffer) }

func newArgumentError(format string, args ...any) error {
	return executor.Errorf(executor.InvalidArguments, format, args...)
}

// checkMinimum returns an error if value, the argument called name, is below minimum. Callers
// clamp values to their upper bounds.
func checkMinimum(name string, value, minimum int) error {
	if value < minimum {
		return newArgumentError("%s is %d; it must be at least %d", name, value, minimum)
	}
	return nil
}
