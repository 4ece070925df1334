package github

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// ErrNameTaken means that the run already has an artifact with the name.
var ErrNameTaken = errors.New("this run already has an artifact of that name")

// [Artifact.Name] excludes suffixSeparator and everything after it.
const (
	suffixSeparator = "+"
	retrySuffix     = suffixSeparator + "spare"
)

// An Upload describes an artifact to create.
type Upload struct {
	// A distinct Suffix lets several jobs of a run upload the same Name. Readers use the newest.
	Name, Suffix string
	Files        Files
	// Expires is zero for the repository's maximum retention period.
	Expires time.Time
}

// Upload adds u to the current run and returns its full name. The REST API has no upload
// endpoint, so it calls the service that actions/upload-artifact uses, with the runtime token.
func (c *Client) Upload(ctx context.Context, u Upload) (string, error) {
	archive, err := createArchive(u.Files)
	if err != nil {
		return "", err
	}
	if u.Suffix != "" {
		u.Name += suffixSeparator + u.Suffix
	}
	if err = c.uploadArchive(ctx, u, archive); err == nil {
		return u.Name, nil
	}
	// An interrupted upload is never listed, but reserves its name for the rest of the run.
	if u.Name += retrySuffix; !errors.Is(err, ErrNameTaken) && c.uploadArchive(ctx, u, archive) == nil {
		return u.Name, nil
	}
	return "", err
}

func (c *Client) uploadArchive(ctx context.Context, u Upload, archive []byte) error {
	// Version 4 rather than 7, whose mime_type nektos/act rejects.
	create := map[string]any{"name": u.Name, "version": 4}
	if !u.Expires.IsZero() {
		create["expires_at"] = u.Expires.UTC().Format(time.RFC3339)
	}
	signedURL, err := c.callArtifactService(ctx, "CreateArtifact", create)
	if hasStatus(err, http.StatusConflict) {
		return ErrNameTaken
	} else if err != nil {
		return err
	}
	if err := c.putBlob(ctx, signedURL, archive); err != nil {
		return err
	}
	_, err = c.callArtifactService(ctx, "FinalizeArtifact", map[string]any{
		"name": u.Name, "size": strconv.Itoa(len(archive)), "hash": computeDigest(archive),
	})
	return err
}

func computeDigest(archive []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(archive)) }

// putBlob uploads archive as a single block. The block size limit is far above the archive size limit.
func (c *Client) putBlob(ctx context.Context, signedURL string, archive []byte) error {
	block := base64.StdEncoding.EncodeToString([]byte("block0"))
	if _, err := c.sendRequest(ctx, http.MethodPut, signedURL+"&comp=block&blockid="+block, archive, http.Header{}); err != nil {
		return err
	}
	list := `<?xml version="1.0" encoding="utf-8"?><BlockList><Latest>` + block + `</Latest></BlockList>`
	_, err := c.sendRequest(ctx, http.MethodPut, signedURL+"&comp=blocklist", []byte(list), http.Header{
		"Content-Type": {"application/xml"}, "X-Ms-Blob-Content-Type": {"application/zip"},
	})
	return err
}

func (c *Client) callArtifactService(ctx context.Context, method string, fields map[string]any) (signedURL string, err error) {
	service, err := url.Parse(c.config.ResultsURL)
	if err != nil || service.Host == "" || c.config.RuntimeToken == "" {
		return "", errors.New("this runner offers no artifact service")
	}
	request, err := parseJobIDs(c.config.RuntimeToken)
	if err != nil {
		return "", err
	}
	maps.Copy(request, fields)
	body, err := json.Marshal(request)
	if err != nil {
		return "", err
	}
	endpoint := service.Scheme + "://" + service.Host + "/twirp/github.actions.results.api.v1.ArtifactService/" + method
	body, err = c.sendRequest(ctx, http.MethodPost, endpoint, body, http.Header{
		"Content-Type": {"application/json"}, "Authorization": {"Bearer " + c.config.RuntimeToken},
	})
	if err != nil {
		return "", err
	}
	var response struct {
		OK       bool   `json:"ok"`
		URL      string `json:"signed_upload_url"`
		CamelURL string `json:"signedUploadUrl"` // as nektos/act spells it
	}
	if err := json.Unmarshal(body, &response); err != nil || !response.OK {
		return "", fmt.Errorf("the artifact service declined %s", method)
	}
	return response.URL + response.CamelURL, nil
}

// parseJobIDs returns the artifact service's run ID and job ID from the claims of token.
func parseJobIDs(token string) (map[string]any, error) {
	_, rest, _ := strings.Cut(token, ".")
	encoded, _, _ := strings.Cut(rest, ".")
	var claims struct{ Scp string }
	if payload, err := base64.RawURLEncoding.DecodeString(encoded); err == nil && json.Unmarshal(payload, &claims) == nil {
		for scope := range strings.FieldsSeq(claims.Scp) {
			if parts := strings.Split(scope, ":"); len(parts) == 3 && parts[0] == "Actions.Results" {
				return map[string]any{"workflow_run_backend_id": parts[1], "workflow_job_run_backend_id": parts[2]}, nil
			}
		}
	}
	return nil, errors.New("ACTIONS_RUNTIME_TOKEN does not allow uploads")
}

// sendRequest returns the response body. It sends no credentials other than those in header.
func (c *Client) sendRequest(ctx context.Context, method, address string, body []byte, header http.Header) ([]byte, error) {
	req, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return nil, simplifyError(err)
	}
	req.Header = header
	resp, err := c.httpClient.Do(req)
	if err != nil {
		return nil, simplifyError(err)
	}
	defer resp.Body.Close()
	response, err := io.ReadAll(resp.Body)
	if err != nil || resp.StatusCode < http.StatusMultipleChoices {
		return response, err
	}
	var errorBody struct{ Msg string }
	_ = json.Unmarshal(response, &errorBody) // only the artifact service gives a reason in JSON
	return nil, &statusError{status: resp.StatusCode, message: errorBody.Msg}
}
