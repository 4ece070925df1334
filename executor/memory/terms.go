package memory

import (
	"hash/fnv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// forEachTerm calls visit with each search term of text. A term is a run of letters and digits,
// case-folded and without accents. Scripts written without spaces yield character unigrams and
// bigrams. term is valid only during the call to visit.
func forEachTerm(text string, visit func(term []byte)) {
	if !isASCII(text) {
		text = norm.NFC.String(strings.Map(removeAccent, norm.NFKD.String(text)))
	}
	word := make([]byte, 0, 32)
	flush := func() {
		if len(word) > 0 {
			visit(word)
			word = word[:0]
		}
	}
	var previous rune // the preceding character, if it belongs to an unspaced script
	for _, r := range text {
		switch {
		case isUnspacedScript(r):
			flush()
			if previous != 0 {
				word = utf8.AppendRune(utf8.AppendRune(word, previous), r)
				flush()
			}
			word = utf8.AppendRune(word, r)
			flush()
			previous = r
			continue
		case 'a' <= r && r <= 'z':
			word = append(word, byte(r))
		case unicode.IsLetter(r) || unicode.IsNumber(r) || r >= utf8.RuneSelf && unicode.IsMark(r):
			word = utf8.AppendRune(word, foldCase(r))
		default:
			flush()
		}
		previous = 0
	}
	flush()
}

// foldCase converts r through upper case, so that both lower-case Greek sigmas fold to one rune.
func foldCase(r rune) rune { return unicode.ToLower(unicode.ToUpper(r)) }

func removeAccent(r rune) rune {
	if 0x300 <= r && r <= 0x36f {
		return -1
	}
	return r
}

func isUnspacedScript(r rune) bool {
	const firstThai = 0xe00
	return r >= firstThai && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar)
}

func isASCII(text string) bool {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// normalizeContent returns the form of content that is compared to detect duplicates. It removes
// only differences in whitespace, a trailing period and the case of alphabetic words. Stored
// hashes depend on it, so a change requires a new format version.
func normalizeContent(content string) string {
	var normalized strings.Builder
	normalized.Grow(len(content))
	afterNumber := false
	for word := range strings.FieldsSeq(norm.NFC.String(content)) {
		if normalized.Len() > 0 {
			normalized.WriteByte(' ')
		}
		core := strings.Trim(word, `.,;:!?()"'`)
		// Case is significant in units (5 mW, 5 MW), paths, flags and identifiers.
		if afterNumber && isUnit(core) || strings.ContainsFunc(core, isNotLetter) {
			normalized.WriteString(word)
		} else {
			normalized.WriteString(strings.Map(foldCase, word))
		}
		last, _ := utf8.DecodeLastRuneInString(word)
		afterNumber = unicode.IsDigit(last)
	}
	text := normalized.String()
	if before, ok := strings.CutSuffix(text, "."); ok && !strings.HasSuffix(before, ".") && !strings.HasSuffix(before, " ") {
		return before
	}
	return text
}

func isNotLetter(r rune) bool { return !unicode.IsLetter(r) && r != '\'' }

// isUnit reports whether word could be a case-sensitive unit symbol: milli or mega, pico or peta,
// bits or bytes.
func isUnit(word string) bool {
	return word != "" && len(word) <= 4 && (strings.ContainsAny(word[:1], "mMpP") || strings.ContainsAny(word, "bB") && strings.ContainsAny(word[:1], "bBkKgGtT"))
}

func hashContent(scope, normalized string) int64 {
	hash := fnv.New64a()
	hash.Write([]byte(scope + "\x00" + normalized))
	return int64(hash.Sum64())
}
