package provider

import (
	"fmt"
	"net/url"
	"strings"
)

// An Endpoint is a server to send requests to.
type Endpoint struct {
	Wire Wire
	// BaseURL has the form that the provider's official SDKs expect: OpenAI's ends in /v1, and
	// the others have no version segment.
	BaseURL string
	Key     string `json:"-"`
}

// String omits e.Key, so an Endpoint is safe to log.
func (e Endpoint) String() string {
	u, err := url.Parse(e.BaseURL)
	if err != nil {
		return string(e.Wire)
	}
	return fmt.Sprintf("%s at %s", e.Wire, u.Host)
}

// At returns the endpoint of a server at origin, such as http://127.0.0.1:8000, that serves
// the same paths as the real provider.
func (w Wire) At(origin, key string) Endpoint {
	return Endpoint{Wire: w, BaseURL: origin + w.getCodecOrDefault().getService().prefix, Key: key}
}

// FromEnv returns the endpoint configured by the environment variables of w's official SDKs.
// An API key is required, except for an OpenAI-compatible server with a custom base URL.
func FromEnv(w Wire, getenv func(string) string) (Endpoint, error) {
	c, err := w.getCodec()
	if err != nil {
		return Endpoint{}, err
	}
	s := c.getService()
	e := Endpoint{Wire: w, BaseURL: s.baseURL}
	if base := strings.TrimSpace(getenv(s.baseVariable)); base != "" {
		u, err := url.Parse(base)
		if err != nil || (u.Scheme != "http" && u.Scheme != "https") || u.Host == "" || u.User != nil || strings.ContainsAny(base, "?#") {
			// The error omits the value, which may contain a secret.
			return Endpoint{}, fmt.Errorf("%s must be an http or https URL with no password or query, such as %s", s.baseVariable, s.baseURL)
		}
		e.BaseURL = strings.TrimRight(base, "/")
	}
	for _, name := range s.keyVariables {
		if e.Key = strings.TrimSpace(getenv(name)); e.Key != "" {
			return e, nil
		}
	}
	if w == OpenAI && e.BaseURL != s.baseURL {
		return e, nil
	}
	return Endpoint{}, fmt.Errorf("no key for %s: set %s, or use the scripted provider, which needs none", w, strings.Join(s.keyVariables, " or "))
}

// Env returns the KEY=VALUE pairs that configure a subprocess's SDK to use e. Appended to an
// inherited environment, they override every API key variable of e.Wire.
func (e Endpoint) Env() []string {
	s := e.Wire.getCodecOrDefault().getService()
	env := []string{s.baseVariable + "=" + e.BaseURL}
	for _, name := range append(s.keyVariables, e.Wire.listFrameworkKeyVariables()...) {
		env = append(env, name+"="+e.Key)
	}
	return env
}

// listFrameworkKeyVariables returns the API key variables that agent frameworks read and
// [FromEnv] does not.
func (w Wire) listFrameworkKeyVariables() []string {
	switch w {
	case Gemini:
		return []string{"GOOGLE_GENERATIVE_AI_API_KEY"}
	case OpenAI:
		return []string{"OPENAI_ADMIN_KEY"}
	}
	return nil
}

// ListEnvironmentVariables returns the name of every environment variable for a provider's API key or base
// URL.
func ListEnvironmentVariables() []string {
	var names []string
	for _, w := range Wires() {
		for _, pair := range (Endpoint{Wire: w}).Env() {
			name, _, _ := strings.Cut(pair, "=")
			names = append(names, name)
		}
	}
	return names
}
