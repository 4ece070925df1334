package checkout

import (
	"bytes"
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
)

const (
	// lfsBatchSize and lfsConcurrentDownloads are the defaults of git-lfs.
	lfsBatchSize           = 100
	lfsConcurrentDownloads = 8
	lfsMediaType           = "application/vnd.git-lfs+json"
)

// fetchLFSObjects downloads the content of pointers into storageDir. git-lfs does
// that if it is installed, since it supports SSH and credential helpers.
// The Action's container lacks it, and needs only HTTP with a token.
func (r *Repo) fetchLFSObjects(ctx context.Context, pointers []lfsPointer, storageDir string) error {
	if _, err := r.runGit(ctx, nil, "lfs", "version"); err == nil {
		return r.runLFSFetch(ctx, pointers)
	}
	for batch := range slices.Chunk(pointers, lfsBatchSize) {
		if err := r.tryCredentials(func(env []string) error { return r.withEnv(env...).downloadLFSBatch(ctx, batch, storageDir) }); err != nil {
			return err
		}
	}
	return nil
}

// runLFSFetch runs git lfs fetch on an unreferenced tree of only pointers. Given
// a real commit, git-lfs would read every blob of it, one request each in a partial clone.
func (r *Repo) runLFSFetch(ctx context.Context, pointers []lfsPointer) error {
	const ref = "refs/fathom/lfs"
	var stream strings.Builder
	fmt.Fprintf(&stream, "commit %s\nmark :1\ncommitter fathom <> 0 +0000\ndata 0\n", ref)
	for _, pointer := range pointers {
		fmt.Fprintf(&stream, "M 100644 inline %s\ndata %d\n%s", pointer.OID, len(pointer.String()), pointer)
	}
	fmt.Fprintf(&stream, "\nget-mark :1\nreset %s\n\n", ref) // the reset keeps the ref from being created
	commit, err := r.runGitWithInput(ctx, nil, stream.String(), "fast-import", "--quiet")
	if err != nil {
		return err
	}
	_, err = r.runRemoteGit(ctx, "", "-c", "lfs.fetchrecentalways=false", "lfs", "fetch", "--include=", "--exclude=", "origin", commit)
	return err
}

// findLFSEndpoint returns the URL of the LFS server, as git-lfs would find it.
func (r *Repo) findLFSEndpoint(ctx context.Context) (string, error) {
	for _, source := range [][]string{{"config"}, {"config", "--blob", "HEAD:.lfsconfig"}} {
		for _, key := range []string{"lfs.url", "remote.origin.lfsurl"} {
			if endpoint, err := r.runGit(ctx, nil, append(source, key)...); err == nil {
				return strings.TrimSuffix(endpoint, "/"), nil
			}
		}
	}
	origin, err := r.GetOriginURL(ctx)
	return strings.TrimSuffix(strings.TrimSuffix(origin, "/"), ".git") + ".git/info/lfs", err
}

// downloadLFSBatch uses the batch API, with the header that git would send to the same URL.
func (r *Repo) downloadLFSBatch(ctx context.Context, pointers []lfsPointer, storageDir string) error {
	endpoint, err := r.findLFSEndpoint(ctx)
	if err != nil {
		return err
	}
	if !strings.HasPrefix(endpoint, "http://") && !strings.HasPrefix(endpoint, "https://") {
		return errors.New("the LFS server has no HTTP URL; install git-lfs")
	}
	headers := map[string]string{"Accept": lfsMediaType, "Content-Type": lfsMediaType}
	extraHeader, _ := r.runGit(ctx, nil, "config", "--get-urlmatch", "http.extraheader", endpoint) // fails if it is not set
	if name, value, ok := strings.Cut(extraHeader, ":"); ok {
		headers[name] = strings.TrimSpace(value)
	}
	request, err := json.Marshal(map[string]any{"operation": "download", "transfers": []string{"basic"}, "objects": pointers})
	if err != nil {
		return err
	}
	var reply struct {
		Objects []lfsBatchObject `json:"objects"`
	}
	decode := func(body io.Reader) error { return json.UnmarshalRead(body, &reply) }
	if err := sendLFSRequest(ctx, http.MethodPost, endpoint+"/objects/batch", headers, request, decode); err != nil {
		return err
	}
	downloads, ctx := errgroup.WithContext(ctx)
	downloads.SetLimit(lfsConcurrentDownloads)
	for _, pointer := range pointers {
		downloads.Go(func() error {
			i := slices.IndexFunc(reply.Objects, func(object lfsBatchObject) bool { return object.OID == pointer.OID })
			if i < 0 {
				return fmt.Errorf("the LFS server's reply omits object %.12s", pointer.OID)
			}
			download := reply.Objects[i].Actions.Download
			if download.URL == "" {
				return fmt.Errorf("the LFS server refused object %.12s: %s", pointer.OID, reply.Objects[i].Error.Message)
			}
			return sendLFSRequest(ctx, http.MethodGet, download.URL, download.Headers, nil, func(body io.Reader) error { return storeLFSObject(pointer, body, storageDir) })
		})
	}
	return downloads.Wait()
}

// An lfsBatchObject is the batch API's reply for one object.
type lfsBatchObject struct {
	OID     string `json:"oid"`
	Actions struct {
		Download struct {
			URL     string            `json:"href"`
			Headers map[string]string `json:"header"`
		} `json:"download"`
	} `json:"actions"`
	Error struct {
		Message string `json:"message"`
	} `json:"error"`
}

// sendLFSRequest passes a successful reply to read. Its errors omit address, which may be signed.
func sendLFSRequest(ctx context.Context, method, address string, headers map[string]string, body []byte, read func(io.Reader) error) error {
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return errors.New("the LFS server's URL is invalid")
	}
	for name, value := range headers {
		request.Header.Set(name, value)
	}
	response, err := http.DefaultClient.Do(request)
	if urlErr, ok := errors.AsType[*url.Error](err); ok {
		return urlErr.Err
	} else if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("the LFS server answered %s", response.Status)
	}
	return read(response.Body)
}

// storeLFSObject adds content to storageDir if it matches pointer.
func storeLFSObject(pointer lfsPointer, content io.Reader, storageDir string) error {
	objectPath := pointer.getObjectPath(storageDir)
	if err := os.MkdirAll(filepath.Dir(objectPath), 0o755); err != nil {
		return err
	}
	file, err := os.CreateTemp(storageDir, "download-")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = io.Copy(file, io.LimitReader(content, pointer.Size+1))
	if err := errors.Join(err, file.Chmod(0o644), file.Close()); err != nil {
		return err
	}
	if !pointer.matchesFile(file.Name()) {
		return fmt.Errorf("the download of LFS object %.12s does not match its SHA-256", pointer.OID)
	}
	return os.Rename(file.Name(), objectPath)
}
