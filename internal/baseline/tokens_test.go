package baseline

import (
	"os"
	"strings"
	"testing"
)

func newStoreWithTokens(t *testing.T, data []byte) Store {
	s := Store{Dir: t.TempDir()}
	if err := os.WriteFile(s.getTokenPath(), data, 0o600); err != nil {
		t.Fatal(err)
	}
	return s
}

func TestTokensOfVersion1OpenAndAreUpdatedByName(t *testing.T) {
	const model = "gemini/gemini-3.5-flash-lite"
	data, err := os.ReadFile("testdata/tokens-v1.json")
	if err != nil {
		t.Fatal(err)
	}
	s := newStoreWithTokens(t, data)
	counts := s.LoadTokens(model)
	if len(counts) != 2 || counts[0].Value != 653 || counts[0].Framework != "fathom" {
		t.Fatalf("got %+v", counts)
	}
	counts[1].Value = 99
	err = s.SaveTokens(model, counts[1:])
	if got := s.LoadTokens(model); err != nil || len(got) != 2 || got[0].Value != 653 || got[1].Value != 99 {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestNewerTokensAreNotOverwritten(t *testing.T) {
	err := newStoreWithTokens(t, []byte(`{"schema":2,"models":[]}`)).SaveTokens("m", nil)
	if err == nil || !strings.Contains(err.Error(), "schema 2") {
		t.Errorf("got %v", err)
	}
}
