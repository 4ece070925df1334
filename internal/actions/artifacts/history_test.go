package artifacts

import (
	"fmt"
	"strings"
	"testing"
)

func TestTokenIsChosenForTheRepositorysHost(t *testing.T) {
	for address, expected := range map[string]string{
		"octo/widget":                               "https://api.github.com public",
		"https://github.com/octo/widget.git":        "https://api.github.com public",
		"https://ann:pw@GitHub.com/octo/widget/":    "https://api.github.com public",
		"git@github.com:octo/widget.git":            "https://api.github.com public",
		"ssh://git@git.example.test:22/octo/widget": "https://git.example.test/api/v3 private",
		"git.example.test/octo/widget":              "https://git.example.test/api/v3 private",
	} {
		c, err := resolveClientConfig(t.Context(), "", []string{"GH_REPO=" + address, "GH_TOKEN=public", "GH_ENTERPRISE_TOKEN=private"})
		if got := c.APIURL + " " + c.Token; err != nil || got != expected || c.Repository != "octo/widget" {
			t.Errorf("%s: got %s for %s, %v", address, got, c.Repository, err)
		}
	}
	_, err := resolveClientConfig(t.Context(), "", []string{"GH_REPO=git.example.test/octo/widget", "GH_TOKEN=public"})
	if !strings.Contains(fmt.Sprint(err), "set GH_ENTERPRISE_TOKEN") {
		t.Errorf("error without a token for the host: %v", err)
	}
}
