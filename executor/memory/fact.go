package memory

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	minContentChars   = 3 // in Unicode code points, like the next two limits
	maxContentChars   = 5000
	maxLabelChars     = 200 // a tag, key or scope
	maxTags           = 32
	maxSuperseded     = 100
	defaultConfidence = 0.8
)

// A Fact is a statement to store, with its metadata.
type Fact struct {
	Content    string   `json:"content" jsonschema:"One statement that stands alone, of 3 to 5000 characters"`
	Tags       []string `json:"tags,omitempty" jsonschema:"Labels, searched like the content. The tag todo marks an open task"`
	Key        string   `json:"key,omitempty" jsonschema:"Names a thing that has one value at a time, such as db.port. A later fact with this key supersedes this one"`
	Supersedes []int64  `json:"supersedes,omitempty" jsonschema:"Ids of the stored facts that this one replaces"`
	Confidence float64  `json:"confidence,omitempty" jsonschema:"Above 0 and at most 1; 0.8 if left out"`
}

// normalizeFields returns the fact as it would be stored, without changing the caller's slices.
func (f Fact) normalizeFields() Fact {
	f.Content = strings.TrimSpace(strings.TrimPrefix(f.Content, "\uFEFF"))
	f.Key = strings.TrimSpace(f.Key)
	var tags []string
	for _, tag := range f.Tags {
		if tag = strings.ToLower(strings.TrimSpace(tag)); tag != "" {
			tags = append(tags, tag)
		}
	}
	f.Tags = sortUnique(tags)
	return f
}

func sortUnique[T cmp.Ordered](items []T) []T {
	slices.Sort(items)
	return slices.Compact(items)
}

// validateFact returns an error if f cannot be stored. The error never quotes f, which may contain
// a secret.
func (s *Store) validateFact(f Fact) error {
	switch length := utf8.RuneCountInString(f.Content); {
	case length < minContentChars || length > maxContentChars:
		return fmt.Errorf("content has %d characters; it needs %d to %d", length, minContentChars, maxContentChars)
	case !(f.Confidence >= 0 && f.Confidence <= 1):
		return errors.New("confidence must be above 0 and at most 1")
	case len(f.Tags) > maxTags:
		return fmt.Errorf("it has %d tags; the limit is %d", len(f.Tags), maxTags)
	case len(f.Supersedes) > maxSuperseded:
		return fmt.Errorf("it supersedes %d facts; the limit is %d", len(f.Supersedes), maxSuperseded)
	}
	for _, tag := range f.Tags {
		if err := s.validateText("a tag", tag, maxLabelChars); err != nil {
			return err
		}
	}
	if err := s.validateText("the key", f.Key, maxLabelChars); err != nil {
		return err
	}
	if f.Key != "" && !strings.ContainsFunc(f.Content, unicode.IsSpace) {
		// A key such as db.password with a single-word value is a secret only in combination.
		return s.validateText("content", f.Key+"="+f.Content, maxLabelChars+1+maxContentChars)
	}
	return s.validateText("content", f.Content, maxContentChars)
}

func (s *Store) validateText(fieldName, text string, limit int) error {
	if utf8.RuneCountInString(text) > limit {
		return fmt.Errorf("%s is longer than %d characters", fieldName, limit)
	}
	if !utf8.ValidString(text) {
		return fmt.Errorf("%s is not UTF-8", fieldName)
	}
	if kind := s.secrets.DetectSecret(text); kind != "" {
		return fmt.Errorf("%s appears to contain %s; store the location of a secret, not its value", fieldName, kind)
	}
	return nil
}
