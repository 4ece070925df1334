package artifacts

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/org/fathom-bench/internal/baseline"
	"github.com/org/fathom-bench/internal/checkout"
	"github.com/org/fathom-bench/internal/github"
	"github.com/org/fathom-bench/internal/process"
)

// DownloadLatestBaselines downloads the latest baselines of branch, outside any workflow. An empty
// branch selects the default branch. notes describes the artifacts that were skipped.
//
// As for the gh command, the repository is GH_REPO or else dir's origin, and the
// token is GH_TOKEN or GITHUB_TOKEN, or on another host GH_ENTERPRISE_TOKEN.
func DownloadLatestBaselines(ctx context.Context, dir string, env []string, branch string) (found []baseline.Named, notes []string, err error) {
	settings, err := resolveClientConfig(ctx, dir, env)
	if err != nil {
		return nil, nil, err
	}
	client, err := github.New(settings)
	if err == nil && branch == "" {
		branch, err = client.GetDefaultBranch(ctx)
	}
	var all []github.Artifact
	if err == nil {
		all, err = client.ListArtifacts(ctx, github.Source{Branch: branch})
	}
	if err != nil {
		return nil, nil, fmt.Errorf("listing the artifacts of %s: %w", settings.Repository, err)
	}

	attemptCounts := map[string]int{}
	for i, artifact := range all {
		name, isBaseline := strings.CutPrefix(artifact.Name, baselinePrefix)
		if !isBaseline || attemptCounts[name] >= maxDownloads {
			continue
		}
		switch stored, err := downloadBaseline(ctx, client, artifact); {
		case errors.Is(err, github.ErrUnusable):
			attemptCounts[name]++
			notes = append(notes, describeSkippedBaseline(artifact, err))
		case err != nil:
			return nil, nil, fmt.Errorf("downloading %s: %w", artifact.Name, err)
		default:
			attemptCounts[name] = maxDownloads
			sameName := slices.DeleteFunc(slices.Clone(all[i:]), func(other github.Artifact) bool { return other.Name != artifact.Name })
			concurrent, err := loadConcurrentBaselines(ctx, client, []*baseline.Baseline{stored}, sameName)
			if err != nil {
				notes = append(notes, fmt.Sprintf("The history lacks some runs: %v.", err))
			}
			stored.History = baseline.MergeHistories(concurrent...)
			found = append(found, baseline.Named{Name: regexp.MustCompile(`-?[0-9a-f]{8}$`).ReplaceAllString(name, ""), Baseline: stored})
		}
	}
	if len(found) == 0 {
		return nil, nil, errors.New(strings.Join(append(notes, fmt.Sprintf("%s has no usable baseline artifact of the branch %q; the Action saves one on each push to it", settings.Repository, branch)), "\n"))
	}
	slices.SortFunc(found, func(a, b baseline.Named) int { return cmp.Compare(a.Name, b.Name) })
	return found, notes, nil
}

// resolveClientConfig determines the repository, its API URL and the token for its host from env and the origin of dir.
func resolveClientConfig(ctx context.Context, dir string, env []string) (github.Config, error) {
	getenv := func(name string) string { return strings.TrimSpace(process.Getenv(env, name)) }
	address := cmp.Or(getenv("GH_REPO"), getenv("GITHUB_REPOSITORY"))
	if address == "" {
		repo, err := checkout.Open(ctx, dir, env)
		if err == nil {
			address, err = repo.GetOriginURL(ctx)
		}
		if err != nil {
			return github.Config{}, fmt.Errorf("set GH_REPO to OWNER/NAME, since there is no remote named origin: %w", err)
		}
	}
	match := regexp.MustCompile(`^(?:\w+://)?(?:[^/@]*@)?(?:([^/:]+)(?::\d+)?[/:])?([\w.-]+/[\w.-]+?)(?:\.git)?/?$`).FindStringSubmatch(address)
	if match == nil {
		return github.Config{}, errors.New("set GH_REPO to OWNER/NAME, since neither it nor origin names a GitHub repository")
	}
	c := github.Config{Repository: match[2], APIURL: getenv("GITHUB_API_URL"), Token: cmp.Or(getenv("GH_TOKEN"), getenv("GITHUB_TOKEN"))}
	variable := "GH_TOKEN"
	switch host := strings.ToLower(cmp.Or(match[1], "github.com")); {
	case c.APIURL != "":
	case host == "github.com" || strings.HasSuffix(host, ".ghe.com"):
		c.APIURL = "https://api." + host
	default:
		variable = "GH_ENTERPRISE_TOKEN"
		c.APIURL, c.Token = "https://"+host+"/api/v3", getenv(variable)
	}
	if c.Token == "" {
		return c, fmt.Errorf("GitHub gives artifacts only to a token; set %s=$(gh auth token)", variable)
	}
	return c, nil
}
