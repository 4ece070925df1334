package sections

import (
	"strconv"
	"strings"
	"time"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/host"
	doc "github.com/org/fathom-bench/report/internal/document"
)

// describeHost returns h as one line, omitting unknown values.
func describeHost(h host.Record) doc.Text {
	parts := []doc.Text{doc.FormatCPU(h.CPU), formatCores(h), formatMemory(h)}
	// A zero Load or Steal is a measured value only on an inspected Linux host, which has a non-zero
	// Memory.
	isInspected := h.OS == "linux" && h.Memory > 0
	if h.Load > 0 || isInspected {
		parts = append(parts, doc.NewLiteralf("load %.1f", h.Load))
	}
	if h.Steal > 0 || isInspected {
		parts = append(parts, doc.NewLiteral("steal "+doc.FormatPercent(h.Steal)))
	}
	parts = append(parts, doc.NewProse(h.Toolchain))
	if h.Noise > 0 {
		parts = append(parts, doc.NewLiteral("noise "+doc.FormatPercent(h.Noise)))
	}
	line := doc.Join(" · ", parts...)
	if len(line) == 0 {
		return nil
	}
	return doc.Concat(doc.NewLiteral("Host:").WithTone(doc.Strong), doc.NewLiteral(" "), line)
}

func formatCores(h host.Record) doc.Text {
	switch h.Cores {
	case 0:
		return nil
	case 1:
		return doc.NewLiteral("1 core")
	}
	return doc.NewLiteral(strconv.FormatFloat(h.Cores, 'g', 4, 64) + " cores")
}

func formatMemory(h host.Record) doc.Text {
	if h.Memory == 0 {
		return nil
	}
	return doc.FormatQuantity(float64(h.Memory), "B")
}

// describeProvider returns the model, the request parameters and the cost of l as one line.
func describeProvider(l *bench.Live) doc.Text {
	if l == nil {
		return nil
	}
	temperature, seed, requests := doc.NewLiteral("no temperature sent"), doc.NewLiteral("no seed sent"), doc.FormatCount(l.Requests, "request")
	if l.Temperature != nil {
		temperature = doc.NewLiteral("temperature " + doc.FormatNumber(*l.Temperature))
	}
	if l.Seed != nil {
		seed = doc.NewLiteralf("seed %d", *l.Seed)
	}
	if l.Retries > 0 {
		requests += ", " + doc.FormatInteger(l.Retries) + " retried"
	}
	var model, effort, spend doc.Text
	if l.ReasoningEffort != "" {
		effort = doc.Concat(doc.NewLiteral("reasoning effort "), doc.NewProse(l.ReasoningEffort))
	}
	if l.Model != l.Provider {
		model = doc.NewCode(l.Model)
	}
	if l.CeilingUSD > 0 {
		spend = doc.NewLiteralf("spent %s of at most %s", bench.FormatDollars(l.SpentUSD), bench.FormatDollars(l.CeilingUSD))
	}
	return doc.Concat(doc.NewLiteral("Provider:").WithTone(doc.Strong), doc.NewLiteral(" "), doc.Join(" · ", doc.NewProse(l.Provider), model, effort, temperature, seed, doc.NewLiteral(requests), spend))
}

// formatShard returns the index and count of s, or nil if the run was not sharded.
func formatShard(s *bench.ShardRecord) doc.Text {
	if s == nil {
		return nil
	}
	return doc.NewLiteralf("shard %d of %d", s.Index, s.Count)
}

// runDetail is one labelled line of the run details section.
type runDetail struct {
	label string
	value doc.Text
}

// buildRunDetailsSection lists details, followed by each known value of h and timing with its
// meaning.
func buildRunDetailsSection(h host.Record, timing bench.Timing, details ...runDetail) doc.Section {
	describeIfPositive := func(v float64, value, explanation string) doc.Text {
		if v <= 0 {
			return nil
		}
		return doc.NewLiteral(value + explanation)
	}
	formatDuration := func(d time.Duration) string { return doc.FormatQuantity(float64(d), bench.Nanoseconds).String() }
	details = append(details,
		runDetail{"System", doc.NewCode(strings.Trim(h.OS+"/"+h.Arch, "/"))},
		runDetail{"CPU", doc.NewCode(h.CPU)},
		runDetail{"Usable", doc.Join(", ", formatCores(h), formatMemory(h))},
		runDetail{"Toolchain", doc.NewCode(h.Toolchain)},
		runDetail{"Load", describeIfPositive(h.Load, doc.FormatNumber(h.Load), " over the minute before the run")},
		runDetail{"Steal", describeIfPositive(h.Steal, doc.FormatPercent(h.Steal), " of CPU time was withheld by the hypervisor")},
		runDetail{"Noise", describeIfPositive(h.Noise, doc.FormatPercent(h.Noise), " between consecutive samples of the same code")},
		runDetail{"Time", doc.Join(", ",
			describeIfPositive(float64(timing.Prepare), formatDuration(timing.Prepare), " preparing"),
			describeIfPositive(float64(timing.Measure), formatDuration(timing.Measure), " measuring"))},
	)
	s := doc.Section{Title: doc.NewLiteral("Host and run details"), Collapsed: true, Supplementary: true, TruncationRank: rankDetails}
	for _, detail := range details {
		if len(detail.value) > 0 {
			s.Bullets = append(s.Bullets, doc.Concat(doc.NewLiteral(detail.label+": "), detail.value))
		}
	}
	return s
}
