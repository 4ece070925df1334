package workspace

import (
	"encoding/base64"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/org/fathom-bench/internal/actions/workflow"
)

// A gitSetting is one key and value of git's configuration.
type gitSetting struct{ key, value string }

func getServerURL(step *workflow.Step) string {
	return strings.TrimSuffix(step.Getenv("GITHUB_SERVER_URL"), "/")
}

// buildTokenSettings makes git send token to this GitHub server and nowhere else.
func buildTokenSettings(step *workflow.Step, token string) []gitSetting {
	if token == "" || getServerURL(step) == "" {
		return nil
	}
	basic := base64.StdEncoding.EncodeToString([]byte("x-access-token:" + token))
	step.MaskToken(basic)
	// The empty value drops the header that actions/checkout may have left, because GitHub rejects two.
	key := "http." + getServerURL(step) + "/.extraheader"
	return []gitSetting{{key, ""}, {key, "Authorization: Basic " + basic}}
}

// buildSSHRewrites makes git use HTTP for this GitHub server's SSH URLs.
// actions/checkout does the same, and undoes it with persist-credentials: false.
func buildSSHRewrites(step *workflow.Step) (settings []gitSetting) {
	server, err := url.Parse(getServerURL(step))
	if err != nil {
		return nil
	}
	// An organization that requires SSH certificates has a user name of its own.
	for _, user := range []string{"git", "org-" + step.Getenv("GITHUB_REPOSITORY_OWNER_ID")} {
		for _, format := range []string{"%s@%s:", "ssh://%s@%s/"} {
			settings = append(settings, gitSetting{"url." + getServerURL(step) + "/.insteadOf", fmt.Sprintf(format, user, server.Hostname())})
		}
	}
	return settings
}

// listCheckoutCredentials returns one set of git variables for each token that may read the repository or a submodule.
func listCheckoutCredentials(step *workflow.Step) (alternatives [][]string) {
	for _, token := range slices.Compact([]string{step.Token(), step.GetInput("modules-token")}) {
		if settings := buildTokenSettings(step, token); settings != nil {
			alternatives = append(alternatives, buildGitEnv(step, append(settings, buildSSHRewrites(step)...)))
		}
	}
	return alternatives
}

// buildGitEnv returns the variables that add settings after the workflow's own. They leave nothing on disk.
func buildGitEnv(step *workflow.Step, settings []gitSetting) (env []string) {
	if len(settings) == 0 {
		return nil
	}
	count, _ := strconv.Atoi(step.Getenv("GIT_CONFIG_COUNT"))
	for _, setting := range settings {
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", count, setting.key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", count, setting.value))
		count++
	}
	return append(env, "GIT_CONFIG_COUNT="+strconv.Itoa(count))
}
