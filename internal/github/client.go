// Package github is a client for the GitHub services that the Action uses: artifacts,
// pull requests, comments and checks. Every request has a timeout and a response size limit.
package github

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	api "github.com/google/go-github/v93/github"
)

// pageSize is the maximum page size of the REST API.
const pageSize = 100

// OperationTimeout is the timeout that callers apply to one operation, including its retries.
const OperationTimeout = 2 * time.Minute

// Config holds the endpoints and credentials of a Client.
type Config struct {
	APIURL, GraphQLURL string
	// Repository is OWNER/NAME.
	Repository string
	Token      string
	// ResultsURL and RuntimeToken are the endpoint and the credential of the artifact service.
	ResultsURL, RuntimeToken string
	// Backoff is the delay before the first retry. Zero means 500 ms.
	Backoff time.Duration
	// Timeout bounds one attempt. Zero means 30 seconds.
	Timeout time.Duration
}

// A Client calls GitHub for one repository.
type Client struct {
	config      Config
	owner, repo string
	rest        *api.Client
	// httpClient calls the artifact service and blob storage, which are outside the REST API.
	httpClient *http.Client
}

// New validates config and returns a Client. It sends no request.
func New(config Config) (*Client, error) {
	owner, repo, ok := strings.Cut(config.Repository, "/")
	if !ok {
		return nil, fmt.Errorf("the repository %q is not OWNER/NAME", config.Repository)
	}
	base, err := url.Parse(strings.TrimSuffix(config.APIURL, "/") + "/")
	if err != nil || base.Host == "" {
		return nil, fmt.Errorf("the API address %q is not a URL", config.APIURL)
	}
	config.GraphQLURL = cmp.Or(config.GraphQLURL, base.String()+"graphql")
	config.Backoff = cmp.Or(config.Backoff, 500*time.Millisecond)

	transport := retryTransport{backoff: config.Backoff, timeout: cmp.Or(config.Timeout, 30*time.Second)}
	options := []api.ClientOptionsFunc{
		api.WithTransport(transport), api.WithURLs(new(base.String()), new(base.String())), api.WithUserAgent("fathom-bench"),
		api.WithRateLimitRedirectionalEndpoints(), // gives DownloadArtifact typed errors
	}
	if config.Token != "" {
		options = append(options, api.WithAuthToken(config.Token))
	}
	rest, err := api.NewClient(options...)
	if err != nil {
		return nil, err
	}
	return &Client{config: config, owner: owner, repo: repo, rest: rest, httpClient: &http.Client{Transport: transport}}, nil
}

// ErrForbidden matches an error caused by a missing token permission.
var ErrForbidden = errors.New("the token lacks the permission")

// A statusError is an HTTP response with an error status.
type statusError struct {
	status  int
	message string
	// isPermissionDenied distinguishes a missing permission from other causes of status 403.
	isPermissionDenied bool
}

func (e *statusError) Error() string {
	return fmt.Sprintf("GitHub answered %d: %.200s", e.status, cmp.Or(e.message, http.StatusText(e.status)))
}

func (e *statusError) Is(target error) bool {
	return target == ErrForbidden && e.isPermissionDenied
}

func hasStatus(err error, status int) bool {
	e, ok := errors.AsType[*statusError](err)
	return ok && e.status == status
}

// simplifyError reduces an error from go-github or net/http to its cause.
// That removes the URL, whose signature may be a secret.
func simplifyError(err error) error {
	if e, ok := errors.AsType[*api.ErrorResponse](err); ok {
		status := e.Response.StatusCode
		_, isRateLimited := parseRateLimit(e.Response, []byte(e.Message), 0)
		return &statusError{status: status, message: e.Message, isPermissionDenied: status == http.StatusForbidden && !isRateLimited}
	}
	if e, ok := errors.AsType[*api.RateLimitError](err); ok {
		return &statusError{status: e.Response.StatusCode, message: e.Message}
	}
	if e, ok := errors.AsType[*api.AbuseRateLimitError](err); ok {
		return &statusError{status: e.Response.StatusCode, message: e.Message}
	}
	if e, ok := errors.AsType[*url.Error](err); ok {
		return e.Err
	}
	return err
}
