package sections

import (
	"fmt"
	"slices"
	"strings"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/executor/trace"
	doc "github.com/org/fathom-bench/report/internal/document"
)

// BuildStats returns the report of the trace summary s. It includes a timeline if
// layout.Interactive is true.
func BuildStats(s *trace.Summary, layout Layout) doc.Document {
	d := doc.Document{Title: doc.Concat(doc.NewLiteral("Trace "), doc.NewCode(s.Path)), Summary: doc.NewLiteral("It holds no calls.")}
	if s.Calls > 0 {
		d.Summary = doc.NewLiteralf("%s to %s: %s succeeded and %s failed.", doc.FormatCount(s.Calls, "call"), doc.FormatCount(len(s.Tools), "tool"), doc.FormatInteger(s.Succeeded), doc.FormatInteger(s.Failed))
	}
	if s.UndatedCalls > 0 {
		d.AddParagraph(doc.NewLiteralf("The time stamp of %s cannot be read. Such calls count for their tools, but not for concurrency.", doc.FormatCount(s.UndatedCalls, "call")).WithTone(doc.Warning))
	}
	if layout.Interactive {
		d.AddSection(buildTimelineSection(s))
	}
	d.AddSection(doc.Section{Title: doc.NewLiteral("Tools"), Table: buildToolTable(s.Tools), Expanded: true})
	if s.Batches > 0 {
		concurrency := doc.Section{Title: doc.NewLiteral("Concurrency"), Table: buildConcurrencyTable(s)}
		if s.Source == trace.Fathom {
			concurrency.Intro = doc.NewLiteral("Fathom stamps calls when their batch ends, so batches are inferred, and calls that ran in turn may seem to overlap.")
		}
		d.AddSection(concurrency)
	}
	d.AddSection(doc.Section{Title: doc.NewLiteral("Tools that never overlap"), Bullets: describeNonOverlappingTools(s)})
	d.AddSection(doc.Section{Title: doc.NewLiteral("Sessions"), Table: buildSessionTable(s.Sessions), Collapsed: true})
	d.AddSection(doc.Section{Title: doc.NewLiteral("Agents"), Intro: describeTokenUsage(s), Table: buildAgentTable(s.Agents), Collapsed: true})
	return d
}

func buildToolTable(tools []trace.Tool) doc.Table {
	t := doc.Table{Columns: []doc.Column{
		{Title: "Tool"},
		{Title: "Calls", Kind: doc.NumberColumn},
		{Title: "Failed", Kind: doc.NumberColumn},
		{Title: "Overlapped", Kind: doc.NumberColumn},
		{Title: "Mean", Kind: doc.NumberColumn},
		{Title: "p50", Kind: doc.NumberColumn},
		{Title: "p95", Kind: doc.NumberColumn},
		{Title: "Total", Kind: doc.NumberColumn},
	}}
	for _, tool := range tools {
		failed := doc.NewLiteral(doc.FormatInteger(tool.Failed))
		if tool.Failed > 0 {
			failed = failed.WithTone(doc.Failure)
		}
		t.AddRow(formatToolName(tool.Name), doc.NewLiteral(doc.FormatInteger(tool.Calls)), failed, doc.NewLiteral(doc.FormatInteger(tool.Overlapped)),
			formatMilliseconds(tool.MeanMS), formatMilliseconds(tool.P50MS), formatMilliseconds(tool.P95MS), formatMilliseconds(tool.TotalMS))
	}
	return t
}

func buildConcurrencyTable(s *trace.Summary) doc.Table {
	t := doc.Table{Columns: []doc.Column{{Title: "Figure"}, {Title: "Value", Kind: doc.NumberColumn}, {Title: "Detail", Kind: doc.RemarkColumn}}}
	t.AddRow(doc.NewLiteral("Batching factor"), doc.NewLiteral(doc.FormatNumber(s.BatchingFactor)), doc.NewLiteral("calls per batch"))
	t.AddRow(doc.NewLiteral("Batches"), doc.NewLiteral(doc.FormatInteger(s.Batches)), formatGroupSizes(s.BatchSizes))
	if groups := s.StartGroups; len(groups) > 0 {
		total := 0
		for _, group := range groups {
			total += group.Count
		}
		t.AddRow(doc.NewLiteral("Groups starting within 250 ms"), doc.NewLiteral(doc.FormatInteger(total)), formatGroupSizes(groups))
	}
	if s.MeasuredCalls == 0 {
		return t
	}
	formatBusyFraction := func(ms float64) doc.Text { return doc.NewLiteral(doc.FormatPercent(ms/s.BusyMS) + " of busy time") }
	t.AddRow(doc.NewLiteral("Peak concurrency"), doc.NewLiteral(doc.FormatInteger(s.PeakConcurrency)), doc.NewLiteral("most calls at once"))
	t.AddRow(doc.NewLiteral("Busy time"), formatMilliseconds(s.BusyMS), doc.NewLiteralf("sum of %s", doc.FormatCount(s.MeasuredCalls, "measured call")))
	t.AddRow(doc.NewLiteral("Active time"), formatMilliseconds(s.ActiveMS), doc.NewLiteral("with any call running"))
	t.AddRow(doc.NewLiteral("Time saved"), formatMilliseconds(s.TimeSavedMS).WithTone(doc.Strong), formatBusyFraction(s.TimeSavedMS))
	t.AddRow(doc.NewLiteral("Window"), formatMilliseconds(s.WindowMS), doc.NewLiteral("first start to last end"))
	if s.Source == trace.Fathom {
		t.AddRow(doc.NewLiteral("Busy less window"), formatMilliseconds(s.WindowSavedMS), doc.Concat(formatBusyFraction(s.WindowSavedMS), doc.NewLiteral("; Fathom’s “time saved”")))
	}
	return t
}

// formatGroupSizes returns text such as "6 of 1 call, 4 of 3 calls". Groups after the sixth are
// summarized.
func formatGroupSizes(groups []trace.Group) doc.Text {
	const maxGroups = 6
	var parts []string
	for _, group := range groups[:min(len(groups), maxGroups)] {
		parts = append(parts, fmt.Sprintf("%s of %s", doc.FormatInteger(group.Count), doc.FormatCount(group.Size, "call")))
	}
	if len(groups) > maxGroups {
		parts = append(parts, "the rest of up to "+doc.FormatInteger(groups[len(groups)-1].Size))
	}
	return doc.NewLiteral(strings.Join(parts, ", "))
}

func describeNonOverlappingTools(s *trace.Summary) (lines []doc.Text) {
	names := slices.Sorted(slices.Values(s.NeverOverlap))
	for _, tool := range s.Tools {
		if _, listed := slices.BinarySearch(names, tool.Name); !listed {
			continue
		}
		reason := "ran alone, though " + doc.FormatCount(tool.Batched, "call") + " shared a batch"
		switch {
		case tool.Exclusive > 0 && tool.Exclusive >= tool.Batched:
			reason = "declared exclusive"
		case tool.Batched == 0:
			reason = "always alone in its batch"
		}
		lines = append(lines, doc.Concat(formatToolName(tool.Name), doc.NewLiteral(": "+reason)))
	}
	return lines
}

func buildSessionTable(sessions []trace.Session) doc.Table {
	t := doc.Table{Columns: []doc.Column{
		{Title: "Session"},
		{Title: "Status"},
		{Title: "Created"},
		{Title: "Query", Kind: doc.RemarkColumn},
	}}
	for _, session := range sessions {
		t.AddRow(doc.NewCode(session.ID), doc.NewProse(session.Status), doc.NewProse(session.Created), doc.NewProse(session.Query))
	}
	return t
}

func buildAgentTable(agents []trace.Agent) doc.Table {
	t := doc.Table{Columns: []doc.Column{
		{Title: "Agent"},
		{Title: "Role"},
		{Title: "Status"},
		{Title: "Tokens", Kind: doc.NumberColumn},
		{Title: "Wall", Kind: doc.NumberColumn},
		{Title: "Calls", Kind: doc.NumberColumn},
		{Title: "Failed", Kind: doc.NumberColumn},
		{Title: "Busy", Kind: doc.NumberColumn},
		{Title: "Task", Kind: doc.RemarkColumn},
	}}
	for _, agent := range agents {
		var wall doc.Text
		if agent.WallMS != nil {
			wall = formatMilliseconds(*agent.WallMS)
		}
		t.AddRow(doc.NewCode(agent.ID), doc.NewProse(agent.Role), doc.NewProse(agent.Status), doc.NewLiteral(doc.FormatInteger(int(agent.Tokens))), wall,
			doc.NewLiteral(doc.FormatInteger(agent.Calls)), doc.NewLiteral(doc.FormatInteger(agent.Calls-agent.Succeeded)), formatMilliseconds(agent.BusyMS), doc.NewProse(agent.Task))
	}
	return t
}

func describeTokenUsage(s *trace.Summary) doc.Text {
	total := doc.FormatCount(int(s.Tokens), "token")
	if s.TokensPerSecond == 0 {
		return doc.NewLiteral(total + ".")
	}
	return doc.NewLiteralf("%s, or %s per second of the window.", total, doc.FormatNumber(s.TokensPerSecond))
}

// formatToolName returns name as code, or a placeholder if name is empty.
func formatToolName(name string) doc.Text {
	if name == "" {
		return doc.NewLiteral("(no name)")
	}
	return doc.NewCode(name)
}

func formatMilliseconds(ms float64) doc.Text {
	if ms == 0 {
		return doc.NewLiteral("0")
	}
	return doc.FormatQuantity(ms*1e6, bench.Nanoseconds)
}
