package tools

import (
	"cmp"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/org/fathom-bench/executor/tools/internal/jsonout"
)

// Limits on the two lists that describe skipped files.
const (
	maxSkippedFiles  = 50
	maxSkippedGroups = 20
)

// A skipReason is the reason that a code tool did not parse a path, or parsed only part of it.
type skipReason string

const (
	unknownLanguage   skipReason = "unknown_language"
	fileTooLarge      skipReason = "too_large"
	unreadableFile    skipReason = "unreadable"
	binaryFile        skipReason = "binary"
	partlyParsed      skipReason = "partly_parsed"
	notRegularFile    skipReason = "not_regular_file"
	excludedDirectory skipReason = "excluded_directory"
)

type skippedFile struct {
	path   string
	reason skipReason
	cause  error // starts with path; nil if there is no detail beyond reason
}

type skipGroupKey struct {
	reason    skipReason
	extension string // set only for unknownLanguage
}

type skipGroup struct {
	skipGroupKey
	count int
	files []skippedFile // the first maxSkippedFiles
}

// skippedFiles collects the paths that one call did not parse, grouped by reason and extension.
type skippedFiles struct {
	count      int
	groups     []*skipGroup // in order of discovery
	groupByKey map[skipGroupKey]*skipGroup
}

func (s *skippedFiles) addFile(name string, reason skipReason, cause error) {
	key := skipGroupKey{reason: reason}
	if reason == unknownLanguage {
		key.extension = strings.ToLower(path.Ext(name))
	}
	group := s.groupByKey[key]
	if group == nil {
		if s.groupByKey == nil {
			s.groupByKey = map[skipGroupKey]*skipGroup{}
		}
		group = &skipGroup{skipGroupKey: key}
		s.groups, s.groupByKey[key] = append(s.groups, group), group
	}
	s.count++
	if group.count++; group.count <= maxSkippedFiles {
		group.files = append(group.files, skippedFile{name, reason, cause})
	}
}

// writeMembers adds the members that describe the skipped files to result, if there are any.
func (s *skippedFiles) writeMembers(result *jsonout.Object) {
	if s.count == 0 {
		return
	}
	slices.SortStableFunc(s.groups, func(a, b *skipGroup) int {
		return cmp.Or(cmp.Compare(a.getPriority(), b.getPriority()), cmp.Compare(b.count, a.count))
	})
	result.AddInt("skipped", s.count)
	if first := s.groups[0].files[0]; first.cause != nil {
		result.AddString("first_skipped", first.cause.Error())
	} else {
		result.AddString("first_skipped", first.path+": "+strings.ReplaceAll(string(first.reason), "_", " "))
	}
	s.writeFiles(result)
	s.writeCounts(result)
}

// getPriority sorts failures first, and the unbounded number of unknown extensions last.
func (g *skipGroup) getPriority() int {
	switch {
	case g.files[0].cause != nil:
		return 0
	case g.reason != unknownLanguage:
		return 1
	}
	return 2
}

// writeFiles lists the failures, then the other paths, each up to maxSkippedFiles.
func (s *skippedFiles) writeFiles(result *jsonout.Object) {
	list := result.BeginList("skipped_files", math.MaxInt, math.MaxInt)
	for _, file := range slices.Concat(s.sampleFiles(true), s.sampleFiles(false)) {
		list.BeginItem()
		result.BeginObject()
		result.AddString("file", file.path)
		result.AddString("reason", string(file.reason))
		if file.cause != nil {
			result.AddString("detail", strings.TrimPrefix(file.cause.Error(), file.path+": "))
		}
		result.EndObject()
		list.EndItem()
	}
	list.EndList()
	result.AddBool("skipped_files_truncated", list.Count < s.count)
}

// sampleFiles returns at most maxSkippedFiles of the files with or without a cause. It
// takes one from each group in turn, so that a thousand images cannot displace one Swift file.
func (s *skippedFiles) sampleFiles(hasCause bool) (files []skippedFile) {
	for index := range maxSkippedFiles {
		for _, group := range s.groups {
			if index < len(group.files) && (group.files[index].cause != nil) == hasCause {
				if files = append(files, group.files[index]); len(files) == maxSkippedFiles {
					return files
				}
			}
		}
	}
	return files
}

func (s *skippedFiles) writeCounts(result *jsonout.Object) {
	list := result.BeginList("skipped_counts", maxSkippedGroups, math.MaxInt)
	for _, group := range s.groups {
		if !list.BeginItem() {
			break
		}
		result.BeginObject()
		result.AddString("reason", string(group.reason))
		if group.reason == unknownLanguage {
			result.AddString("extension", group.extension)
		}
		result.AddInt("count", group.count)
		result.EndObject()
		list.EndItem()
	}
	list.EndList()
}
