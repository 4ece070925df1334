package memory

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestAbsorbDetectsDuplicates(t *testing.T) {
	const original = "The café opened in 2019 in Lyon."
	store := openMemoryStore(t, original)
	for _, repeat := range []string{
		original, strings.ToUpper(original), strings.ToLower(original),
		"\uFEFF  The café\topened in\r\n2019 in Lyon\r\n", "The cafe\u0301 opened in 2019 in Lyon",
	} {
		if got := absorbFact(t, store, Fact{Content: repeat}); got.Status != Duplicate || got.ID != 1 {
			t.Errorf("%q: %+v", repeat, got)
		}
	}
}

func TestAbsorbStoresSimilarFactsSeparately(t *testing.T) {
	long := strings.Repeat("According to the audited yearly report of the group, ", 20)
	for _, pair := range [][2]string{
		{long + "revenue was 5 million", long + "revenue was 6 million"},
		{"Alice reports to Bob", "Bob reports to Alice"},
		{"The flag is safe", "The flag is not safe"},
		{"The flag is safe", "The flag is safe only on Linux"},
		{"The flag is safe", "The flag is safe?"},
		{"Alice likes tea", "Alice likes coffee"},
		{"The offset is 5", "The offset is -5"},
		{"The offset is 1.5", "The offset is 15"},
		{"The offset is 1", "The offset is 1.5"},
		{"Written in C++", "Written in C#"},
		{"It draws 5 mW", "It draws 5 MW"},
		{"It moves 8 Gb a day", "It moves 8 GB a day"},
		{"Run ls -r", "Run ls -R"},
		{"Build with go build .", "Build with go build"},
		{"See /srv/Data", "See /srv/data"},
		{"Il a péché", "Il a pêché"},
	} {
		store := openMemoryStore(t, pair[:]...)
		if got := searchContents(t, store, pair[0]); len(got) != 2 {
			t.Errorf("of %q, only %q can be found", pair, got)
		}
	}
}

func TestAbsorbSupersedesEarlierFacts(t *testing.T) {
	stored := func(id int64, superseded ...int64) Outcome {
		return Outcome{Status: Stored, ID: id, Superseded: superseded}
	}
	duplicate := func(id int64) Outcome { return Outcome{Status: Duplicate, ID: id} }
	todo := []string{"todo"}
	for name, c := range map[string]struct {
		facts    []Fact
		expected []Outcome
	}{
		"by key, and back again": {
			[]Fact{{Content: "port 80", Key: "p"}, {Content: "port 81", Key: "p"}, {Content: "port 80", Key: "p"}, {Content: "port 80", Key: "p"}},
			[]Outcome{stored(1), stored(2, 1), stored(3, 2), duplicate(3)},
		},
		"by id, and retried": {
			[]Fact{{Content: "one"}, {Content: "two"}, {Content: "both", Supersedes: []int64{2, 1, 2}}, {Content: "both", Supersedes: []int64{1, 2}}},
			[]Outcome{stored(1), stored(2), stored(3, 1, 2), duplicate(3)},
		},
		"by a fact that is stored already": {
			[]Fact{{Content: "one"}, {Content: "two"}, {Content: "one", Supersedes: []int64{2}}},
			[]Outcome{stored(1), stored(2), stored(3, 1, 2)},
		},
		"by further sentences": {
			[]Fact{{Content: "It runs."}, {Content: "It runs. It is slow."}},
			[]Outcome{stored(1), stored(2, 1)},
		},
		"not by further sentences that drop a tag": {
			[]Fact{{Content: "Fix it", Tags: todo}, {Content: "Fix it. Soon."}},
			[]Outcome{stored(1), stored(2)},
		},
		"not by the same words under another key": {
			[]Fact{{Content: "enabled", Key: "a"}, {Content: "enabled", Key: "b"}, {Content: "enabled", Key: "b"}},
			[]Outcome{stored(1), stored(2), duplicate(2)},
		},
		"by a repeat that adds something, and keeps what was there": {
			[]Fact{{Content: "Fix it", Tags: todo}, {Content: "Fix it", Tags: []string{"ci"}, Confidence: 1}, {Content: "Fix it", Key: "k"}, {Content: "Fix it", Tags: []string{" TODO "}, Confidence: 1}},
			[]Outcome{stored(1), stored(2, 1), stored(3, 2), duplicate(3)},
		},
	} {
		if diff := cmp.Diff(c.expected, must(openMemoryStore(t).Absorb(t.Context(), "", c.facts...))); diff != "" {
			t.Errorf("%s (-expected +got):\n%s", name, diff)
		}
	}
}

func TestSearchExcludesSupersededFactsByDefault(t *testing.T) {
	store := openMemoryStore(t, "The port is 80")
	searchContents(t, store, "port")
	absorbFact(t, store, Fact{Content: "The port is 81", Supersedes: []int64{1}})
	if got := searchContents(t, store, "port 80"); !slices.Equal(got, []string{"The port is 81"}) {
		t.Errorf("found %q", got)
	}
	hits := must(store.Search(t.Context(), Query{Text: "port 80", IncludeSuperseded: true}))
	if len(hits) != 2 || hits[0].Content != "The port is 80" || hits[0].SupersededBy != 2 {
		t.Errorf("history is %+v", hits)
	}
}

func TestScopesAreIsolated(t *testing.T) {
	store := openMemoryStore(t)
	fact := Fact{Content: "The port is 80", Key: "port"}
	absorbFact(t, store, fact)
	got := must(store.Absorb(t.Context(), "other", fact, Fact{Content: "No port", Supersedes: []int64{1}}))
	if got[0].Status != Stored || got[0].Superseded != nil || got[1].Status != Rejected || len(searchContents(t, store, "port")) != 1 {
		t.Errorf("got %+v", got)
	}
}

func TestAbsorbRejectsOnlyInvalidFact(t *testing.T) {
	for reason, fact := range map[string]Fact{
		"has 2 characters":    {Content: " éé "},
		"has 5001 characters": {Content: strings.Repeat("é", 5001)},
		"not UTF-8":           {Content: "abc\xff"},
		"confidence":          {Content: "abc", Confidence: math.NaN()},
		"at most 1":           {Content: "abc", Confidence: 80},
		"key is longer":       {Content: "abc", Key: strings.Repeat("k", 201)},
		"33 tags":             {Content: "abc", Tags: strings.Split("abcdefghijklmnopqrstuvwxyz0123456", "")},
		"fact 9":              {Content: "abc", Supersedes: []int64{9}},
	} {
		got := must(openMemoryStore(t).Absorb(t.Context(), "", fact, Fact{Content: strings.Repeat("é", 5000)}))
		if got[0].Status != Rejected || !strings.Contains(got[0].Reason, reason) || got[1].ID != 1 {
			t.Errorf("expected %q: %+v", reason, got)
		}
	}
}

func TestAbsorbRejectsSecretsWithoutQuotingThem(t *testing.T) {
	// The values are concatenated so that secret scanners do not flag this file.
	const filler = "Ab1Cd2Ef3Gh4Ij5Kl6Mn7Op8Qr9St0Uv1Wx2"
	facts := newFacts(
		"-----BEGIN OPENSSH "+"PRIVATE KEY-----", "use AKIA"+strings.ToUpper(filler[:16]), "use ghp_"+filler, "use github_pat_"+filler,
		"use AIza"+filler, "use xoxb-"+filler, "use sk-proj-"+filler, "use sk_live_"+filler, "use npm_"+filler,
		"use eyJ"+filler+".eyJ"+filler+".x", "postgres://app:"+filler+"@db/app", "Authorization: Bearer "+filler,
		"The password is hunter2.", "DB_PASSWORD=swordfish", `{"password": "`+filler+`"}`, "The password for the staging box is hunter2",
		"AWS_SECRET_ACCESS_KEY = "+filler, "The API key is "+filler, "token: "+filler,
	)
	facts = append(facts, Fact{Content: "fine", Tags: []string{"ghp_" + filler}}, Fact{Content: "fine", Key: "sk-" + filler}, Fact{Content: filler, Key: "db.password"})
	for i, got := range must(openMemoryStore(t).Absorb(t.Context(), "", facts...)) {
		if got.Status != Rejected || !strings.Contains(got.Reason, "secret") || strings.Contains(got.Reason, filler[:8]) {
			t.Errorf("%+v: %+v", facts[i], got)
		}
	}
}

func TestAbsorbAcceptsReferencesToSecrets(t *testing.T) {
	facts := newFacts(
		"The password is rotated monthly.", "DB_PASSWORD=$VAULT_DB", "The API key is in /run/secrets/key1", "The token is GITHUB_TOKEN_NAME",
		"The password is stored in 1Password", "Use sk-learn-compatible-estimators", "postgres://app:${PASSWORD}@db/app", "https://example.org:8443/a@b",
		"Commit 3f786850e387550fdab836ed7e6dc881de23001b fixed the token count", "Bearer authentication-middleware is on", "Sales in Asia grew",
	)
	facts = append(facts, Fact{Content: "Rotated every month by the platform team", Key: "db.password"})
	for i, got := range must(openMemoryStore(t).Absorb(t.Context(), "", facts...)) {
		if got.Status != Stored {
			t.Errorf("%+v: %+v", facts[i], got)
		}
	}
}

func FuzzAbsorbedFactIsFound(f *testing.F) {
	f.Add("The port is 80. It's \"open\"", "the PORT is 80")
	f.Add("東京は晴れ\x00'; DROP TABLE facts; --", "ΟΔΟΣ ﬁ ①")
	f.Fuzz(func(t *testing.T, first, second string) {
		store := openMemoryStore(t, first)
		outcome := absorbFact(t, store, Fact{Content: second})
		if outcome.Status == Rejected {
			return
		}
		if again := absorbFact(t, store, Fact{Content: second}); again.Status != Duplicate || again.ID != outcome.ID {
			t.Errorf("absorbed as %+v, and then as %+v", outcome, again)
		}
		content := Fact{Content: second}.normalizeFields().Content
		if outcome.Status == Stored && len(countTerms(content)) > 0 && !slices.Contains(searchContents(t, store, content), content) {
			t.Error("it cannot be found by its own words")
		}
	})
}
