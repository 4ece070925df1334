// Package secrets detects credentials in text by their format.
package secrets

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
)

// A secretRule detects one kind of credential. Its pattern is compiled and run only for text that
// contains one of its keywords.
type secretRule struct {
	kind     string
	keywords []string // lower case
	pattern  func() *regexp.Regexp
}

// A Detector is a list of credential patterns. It is safe for concurrent use.
type Detector []secretRule

// NewDetector returns the built-in rules. Their patterns ignore case, because tags are lower-cased
// before they are checked. If a pattern has a capture group, the group must also satisfy
// isLikelyCredential.
func NewDetector() Detector {
	rule := func(kind, keywords, pattern string) secretRule {
		return secretRule{kind, strings.Fields(keywords), sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("(?i)" + pattern) })}
	}
	const assignment = `["']?\s*(?::=|=>|[:=]|\sis(?:\snow)?:?\s)\s*["'` + "`" + `]?`
	const value = `[^\s"'` + "`" + `]`
	return Detector{
		rule("a private key", "-----begin", `-----BEGIN [A-Z0-9 ]*PRIVATE KEY`),
		rule("an AWS access key", "akia asia", `\b(?:AKIA|ASIA)[A-Z0-9]{16}\b`),
		rule("a GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", `\b(?:gh[pousr]_|github_pat_)\w{20}`),
		rule("a Google API key", "aiza", `\bAIza[\w-]{30}`),
		rule("a Slack token", "xox hooks.slack.com", `\bxox[a-z]-[\w-]{10}|hooks\.slack\.com/services/\w+/\w+/\w{16}`),
		rule("an API key", "sk- k_live_ k_test_ glpat- npm_ hf_ pypi-", `\b(?:sk-|[sr]k_live_|[sr]k_test_|glpat-|pypi-AgE)([\w-]{16,})|\b(?:npm|hf)_[a-z0-9]{30}`),
		rule("a JSON web token", "eyj", `\beyJ[\w-]{8,}\.eyJ[\w-]{8,}\.`),
		rule("a password in a URL", "://", `://[^\s/:@]*:[^\s/@$<{*][^\s/@]*@`),
		rule("an authorization header", "bearer basic", `\b(?:bearer|authorization:\s*basic)\s+([\w.~+/=-]{16,})`),
		rule("a password", "passw passphrase", `(?:password|passwd|passphrase)(?:=[^\s"'$<{*=]{4}|`+assignment+`(`+value+`{6,}))`),
		rule("a password", "password", `password (?:for|of|to)(?: \S+){1,4}?`+assignment+`(`+value+`{6,})`),
		rule("a key or token", "key secret token", `(?:(?:api|access|secret|private|account)[ _.-]?key|secret|token)`+assignment+`(`+value+`{12,})`),
	}
}

// DetectSecret returns the kind of credential that text contains, or "" if there is none.
func (rules Detector) DetectSecret(text string) string {
	lower := strings.ToLower(text)
	for _, rule := range rules {
		if !rule.hasKeyword(lower) {
			continue
		}
		for _, match := range rule.pattern().FindAllStringSubmatch(text, -1) {
			if len(match) == 1 || match[1] == "" || isLikelyCredential(match[1]) {
				return rule.kind
			}
		}
	}
	return ""
}

func (r secretRule) hasKeyword(lower string) bool {
	for _, keyword := range r.keywords {
		if strings.Contains(lower, keyword) {
			return true
		}
	}
	return false
}

// isLikelyCredential is true for a value such as "hunter2", and false for "rotated",
// "$DB_PASSWORD" and "/run/secrets/db1".
func isLikelyCredential(value string) bool {
	value = strings.TrimRight(value, ".,;:!?)")
	if value == "" || strings.ContainsAny(value[:1], "$<{*/~") || strings.Contains(value, "://") {
		return false
	}
	mixedCase := strings.ContainsFunc(value[1:], unicode.IsUpper) && strings.ContainsFunc(value, unicode.IsLower)
	return strings.ContainsAny(value, "0123456789!@#%^&") || mixedCase && len(value) >= 16
}
