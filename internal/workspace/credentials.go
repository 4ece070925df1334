package workspace

import (
	"slices"
	"strings"

	"github.com/org/fathom-bench/bench/live/provider"
)

// SplitCredentials divides env into the variables that measured code may read, and the
// credentials that a module download may need. Other secrets, and the paths of the
// GitHub Actions command files, are in neither result.
func SplitCredentials(env []string) (public, credentials []string) {
	downloadTokens := []string{"GITHUB_TOKEN", "GH_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"}
	hiddenNames := []string{
		"GITHUB_ENV", "GITHUB_OUTPUT", "GITHUB_PATH", "GITHUB_STATE", "GITHUB_STEP_SUMMARY", "GITHUB_ARTIFACTS", "GITHUB_ARTIFACTS_LIST",
		"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "ANTHROPIC_AUTH_TOKEN",
	}
	hiddenNames = append(hiddenNames, slices.DeleteFunc(provider.ListEnvironmentVariables(), func(name string) bool { return strings.HasSuffix(name, "_URL") })...)
	var secrets []string
	for _, variable := range env {
		name, value, _ := strings.Cut(variable, "=")
		switch {
		case slices.Contains(downloadTokens, name) || strings.HasPrefix(name, "GIT_CONFIG_"):
			credentials = append(credentials, variable)
		case slices.Contains(hiddenNames, name) || strings.HasPrefix(name, "INPUT_") || strings.HasPrefix(name, "ACTIONS_"):
		default:
			public = append(public, variable)
			continue
		}
		const minSecretLength = 12
		if (strings.HasSuffix(name, "TOKEN") || strings.HasSuffix(name, "_KEY")) && len(value) >= minSecretLength {
			secrets = append(secrets, value)
		}
	}
	// A workflow may pass the same secret under another name, or inside GOPROXY.
	public = slices.DeleteFunc(public, func(variable string) bool {
		hasSecret := slices.ContainsFunc(secrets, func(secret string) bool { return strings.Contains(variable, secret) })
		if hasSecret {
			credentials = append(credentials, variable)
		}
		return hasSecret
	})
	return public, credentials
}
