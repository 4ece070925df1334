package scenario

import (
	"errors"
	"fmt"
	"slices"
)

const (
	// selectedRows is the number of matching rows in a page. They are evenly spaced and include the last row, so
	// no parser can stop early.
	selectedRows = 100
	feedLimit    = 200
	parallelJobs = 8
)

// writePage writes an HTML table with the given number of rows. It returns the step that selects from it, and the
// file size.
func writePage(f *fixtureDirectory, rows int) (step, int) {
	stride := rows / selectedRows
	html := []byte("<!DOCTYPE html><html><head><title>Entries</title></head><body><table>\n")
	for i := 1; i <= rows; i++ {
		class := "item"
		if i%stride == 0 {
			class = "item featured"
		}
		html = fmt.Appendf(html, `<tr class="%s"><td class="name">Entry %05d</td><td class="value">%d</td>`+
			`<td><a href="/detail/%d">details %[4]d</a></td></tr>`+"\n", class, i, 17*i%1000, i)
	}
	written := f.writeFile(fmt.Sprintf("page-%d.html", rows), append(html, "</table></body></html>\n"...))
	args := arguments{"source": written.path, "selector": "tr.featured", "mode": "texts", "limit": 500}
	return newStep("parse_html", args, checkJSON(func(answer struct{ Items []string }) error {
		return checkEach("items", answer.Items, selectedRows, func(i int, text string) error {
			row := (i + 1) * stride
			return checkContains([]string{fmt.Sprintf("Entry %05d", row), fmt.Sprint("details ", row)})(text)
		})
	})), written.size
}

// newParallelWorkload returns a batch of parallelJobs copies of one step, which is timed in every mode.
func newParallelWorkload(name string, one step, size int) *workload {
	return &workload{name: name, batch: newConstantBatch(slices.Repeat([]step{one}, parallelJobs)...), inputBytes: parallelJobs * size, measuresSpeedup: true, overlapCopies: 1}
}

func createParallelCPUWorkloads(f *fixtureDirectory) []*workload {
	parse, size := writePage(f, 1000)
	return []*workload{newParallelWorkload("parse-8-pages", parse, size)}
}

func createParseScaleWorkloads(f *fixtureDirectory) (workloads []*workload) {
	for _, rows := range []int{100, 1000, 3000, 12_000} {
		parse, size := writePage(f, rows)
		workloads = append(workloads, &workload{name: fmt.Sprintf("%d-rows", rows), batch: newConstantBatch(parse), inputBytes: size})
	}
	return workloads
}

func createExtractJSONWorkloads(f *fixtureDirectory) []*workload {
	const items, limit = 20_000, 500
	value := func(i int) float64 { return float64(13 * i % 997) }
	score := func(i int) float64 { return float64(i%100) / 7 }
	text := []byte(`{"items":[`)
	for i := range items {
		text = fmt.Appendf(text, `{"id":%d,"name":"item-%[1]d","value":%v,"tags":["a","b"],"meta":{"index":%[1]d,"score":%[3]v}},`, i, value(i), score(i))
	}
	document := f.writeFile("items.json", fmt.Appendf(text[:len(text)-1], `],"total":%d}`, items))

	type answer struct {
		Results []float64
		Total   *int
	}
	extract := func(name, path string, matches int, expected func(int) float64) *workload {
		check := checkJSON(func(a answer) error {
			return errors.Join(checkTotal(a.Total, matches), checkEach("results", a.Results, min(matches, limit), func(i int, got float64) error {
				return checkEqual(fmt.Sprint("result ", i), got, expected(i))
			}))
		})
		args := arguments{"source": document.path, "path": path, "limit": limit}
		return &workload{name: name, batch: newConstantBatch(newStep("extract_json", args, check)), inputBytes: document.size}
	}
	last := extract("last-key", "total", 1, func(int) float64 { return items })
	last.overlapCopies = 4
	return []*workload{
		extract("wildcard", "items[*].value", items, value),
		extract("deep-key", "items.12345.meta.score", 1, func(int) float64 { return score(12345) }),
		last,
	}
}

// writeFeed writes an RSS feed with the given number of items. It returns the step that lists them, and the file
// size.
func writeFeed(f *fixtureDirectory, items int) (step, int) {
	text := []byte(`<?xml version="1.0" encoding="UTF-8"?>` + "\n" + `<rss version="2.0"><channel><title>Posts</title>` + "\n")
	for i := range items {
		text = fmt.Appendf(text, `<item><title>Q&amp;A %d</title><link>https://example.com/post/%[1]d</link>`+
			`<pubDate>Sat, 02 Jan 2027 12:00:00 GMT</pubDate><description>A short summary of post %[1]d.</description></item>`+"\n", i)
	}
	written := f.writeFile(fmt.Sprintf("feed-%d.rss", items), append(text, "</channel></rss>\n"...))

	type item struct{ Title, Link string }
	type answer struct {
		Items []item
		Total *int
	}
	return newStep("web_feed", arguments{"source": written.path, "limit": feedLimit}, checkJSON(func(a answer) error {
		return errors.Join(checkTotal(a.Total, items), checkEach("items", a.Items, feedLimit, func(i int, got item) error {
			return checkEqual(fmt.Sprint("item ", i), got, item{fmt.Sprint("Q&A ", i), fmt.Sprint("https://example.com/post/", i)})
		}))
	})), written.size
}

func createFeedParseWorkloads(f *fixtureDirectory) (workloads []*workload) {
	for _, items := range []int{1000, 5000, 12_000, 20_000} {
		list, size := writeFeed(f, items)
		workloads = append(workloads, &workload{name: fmt.Sprintf("%d-items", items), batch: newConstantBatch(list), inputBytes: size})
	}
	list, size := writeFeed(f, 2500)
	return append(workloads, newParallelWorkload("parse-8-feeds", list, size))
}
