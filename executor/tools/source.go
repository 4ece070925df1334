package tools

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/org/fathom-bench/executor"
	"github.com/org/fathom-bench/executor/tools/internal/guard"
)

const (
	httpTimeout  = 30 * time.Second
	maxRedirects = 5
	userAgent    = "fathom-bench"
)

// A document is the content of a file or a URL.
type document struct {
	name        string // the call's source argument
	data        []byte
	url         *url.URL // after redirects; nil for a file
	contentType string
}

func isURL(source string) bool {
	scheme, _, found := strings.Cut(source[:min(len(source), len("https://"))], "://")
	return found && (strings.EqualFold(scheme, "http") || strings.EqualFold(scheme, "https"))
}

func (s *Set) declareSourceRead(source string) executor.Access {
	if isURL(source) {
		return executor.Access{Pure: true}
	}
	return s.declareRead(source)
}

// loadDocument downloads source if it is a URL, and otherwise reads that file into buffer.
func (s *Set) loadDocument(ctx context.Context, source string, buffer *[]byte) (document, error) {
	if isURL(source) {
		return s.downloadDocument(ctx, s.client, source)
	}
	name, err := s.toLocalPath(source)
	if err != nil {
		return document{}, err
	}
	data, err := readFile(s.root, name, s.limits.FileBytes, buffer)
	return document{name: source, data: data}, err
}

// newClient returns an HTTP client that connects through dialer. It ignores proxy variables,
// because a proxy would resolve names itself and bypass the address check.
func newClient(dialer guard.Dialer) *http.Client {
	return &http.Client{
		Timeout: httpTimeout,
		Transport: &http.Transport{
			DialContext:            dialer.DialContext,
			ForceAttemptHTTP2:      true,
			MaxIdleConns:           32,
			IdleConnTimeout:        httpTimeout,
			MaxResponseHeaderBytes: 256 << 10,
		},
		CheckRedirect: checkRedirectCount,
	}
}

func checkRedirectCount(_ *http.Request, via []*http.Request) error {
	if len(via) > maxRedirects {
		return executor.Errorf(HTTPError, "more than %d redirects", maxRedirects)
	}
	return nil
}

func (s *Set) downloadDocument(ctx context.Context, client *http.Client, address string) (document, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil || !isURL(address) || request.URL.Hostname() == "" {
		return document{}, newArgumentError("%q is not a URL; write one such as https://example.com/page", address)
	}
	request.Header.Set("User-Agent", userAgent)
	response, err := client.Do(request)
	if errors.Is(err, guard.ErrInternal) {
		return document{}, executor.Errorf(executor.Denied, "%w", err)
	}
	if err != nil {
		return document{}, err
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return document{}, executor.Errorf(HTTPError, "%s: HTTP status %d %s", address, response.StatusCode, http.StatusText(response.StatusCode))
	}
	limit := s.limits.DownloadBytes
	if response.ContentLength > int64(limit) {
		return document{}, fmt.Errorf("%s: %w", address, newTooLargeError(response.ContentLength, limit))
	}
	data, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, int64(limit)))
	if _, exceeded := errors.AsType[*http.MaxBytesError](err); exceeded {
		return document{}, executor.Errorf(TooLarge, "%s: the response is over the limit of %d bytes", address, limit)
	}
	if err != nil {
		return document{}, fmt.Errorf("%s: %w", address, err)
	}
	return document{name: address, data: data, url: response.Request.URL, contentType: response.Header.Get("Content-Type")}, nil
}

// resolveURL resolves link against base. It returns link unchanged if base is nil or link is
// malformed.
func resolveURL(base *url.URL, link string) string {
	if base != nil {
		if absolute, err := base.Parse(link); err == nil {
			return absolute.String()
		}
	}
	return link
}

func (d document) newMalformedError(cause error) error {
	return executor.Errorf(Malformed, "%s: %w", d.name, cause)
}
