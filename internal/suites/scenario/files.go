package scenario

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strings"
)

const (
	textLines = 28_728 // of 73 bytes, which makes 2 MiB
	tailLines = 20
)

func formatTextLine(file, line int) string {
	return fmt.Sprintf("file %02d line %05d: the quick brown fox jumps over the lazy marker-42 ok", file, line)
}

// writeTextFiles writes count large files, and returns their total size and a step for each that reads its last
// lines. Such a read scans the whole file but has a small result.
func writeTextFiles(f *fixtureDirectory, count int) (reads []step, size int) {
	var first []byte
	for line := 1; line <= textLines; line++ {
		first = append(append(first, formatTextLine(0, line)...), '\n')
	}
	for i := range count {
		text := f.writeFile(fmt.Sprintf("text-%02d.txt", i), bytes.ReplaceAll(first, []byte("file 00"), fmt.Appendf(nil, "file %02d", i)))
		var tail []string
		for line := textLines - tailLines + 1; line <= textLines; line++ {
			tail = append(tail, formatTextLine(i, line))
		}
		args := arguments{"path": text.path, "start_line": textLines - tailLines + 1, "line_count": tailLines}
		reads, size = append(reads, newStep("file_read", args, checkContains(tail, formatTextLine(i, textLines-tailLines)))), size+text.size
	}
	return reads, size
}

// checkContains returns a check that the content includes all of required and none of forbidden.
func checkContains(required []string, forbidden ...string) func(string) error {
	return func(content string) error {
		for _, text := range required {
			if !strings.Contains(content, text) {
				return fmt.Errorf("it lacks %q", text)
			}
		}
		for _, text := range forbidden {
			if strings.Contains(content, text) {
				return fmt.Errorf("it should not hold %q", text)
			}
		}
		return nil
	}
}

// createDispatchWorkloads reads a one-line file, so that the executor's overhead dominates.
func createDispatchWorkloads(f *fixtureDirectory) []*workload {
	line := formatTextLine(0, 1)
	small := f.writeFile("line.txt", []byte(line+"\n"))
	read := []step{newStep("file_read", arguments{"path": small.path}, checkContains([]string{line}))}
	return []*workload{
		{name: "one-call", batch: newConstantBatch(read...), inputBytes: small.size, repeats: 25, measuresOverhead: true},
		{name: "batch-of-8", batch: newConstantBatch(slices.Repeat(read, 8)...), inputBytes: 8 * small.size, repeats: 10, overlapCopies: 1},
	}
}

func createParallelIOWorkloads(f *fixtureDirectory) []*workload {
	reads, size := writeTextFiles(f, 16)
	return []*workload{{name: "read-16-files", batch: newConstantBatch(reads...), inputBytes: size, measuresSpeedup: true, overlapCopies: 1}}
}

// createMixedWorkloads passes its checks only if conflicting calls run in order: a read and a search must see the
// earlier writes, and not the later one.
func createMixedWorkloads(f *fixtureDirectory) []*workload {
	reads, size := writeTextFiles(f, 3)
	var notes [3]string
	for i := range notes {
		notes[i] = f.writeFile(fmt.Sprintf("note-%d.txt", i), nil).path
	}
	batch := func(serial int) []step {
		revision := fmt.Sprintf("revision-%08d", serial)
		note := func(i int) string { return fmt.Sprintf("%s of note %d", revision, i) }
		newWriteStep := func(i int) step {
			return newStep("file_write", arguments{"path": notes[i], "content": note(i) + "\n"}, func(string) error {
				return checkFileContent(notes[i], note(i)+"\n")
			})
		}
		return []step{
			reads[0], newWriteStep(0), reads[1], newWriteStep(1),
			newStep("file_read", arguments{"path": notes[0]}, checkContains([]string{note(0)})),
			newStep("grep", arguments{"pattern": revision, "path": f.root}, checkContains([]string{note(0), note(1)}, note(2))),
			newWriteStep(2), reads[2],
		}
	}
	// The search reads the large files a second time.
	return []*workload{{name: "read-write-grep", batch: batch, inputBytes: 2 * size, overlapCopies: 1}}
}

func checkFileContent(path, expected string) error {
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return checkEqual("the written file", string(content), expected)
}
