package trace

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/org/fathom-bench/executor/internal/database"
)

const (
	// Fathom inserts the rows of a batch consecutively, and then waits for its model. One agent's
	// rows at most maxBatchGap apart are therefore treated as one batch.
	maxBatchGap = 50 * time.Millisecond
	// startGroupWidth is the width of the groups in Fathom's own batch profile.
	startGroupWidth = 250 * time.Millisecond
	maxCallDuration = 365 * 24 * time.Hour
)

// A fathomReader reads the .research.db of Fathom 0.3.
type fathomReader struct {
	*aggregator
	agents       map[string]*agentStats
	starts       []int64 // start times of all calls with a valid timestamp, including zero-duration calls
	undatedCount int
}

type agentStats struct {
	Agent
	callEnds []callEnd
}

type callEnd struct {
	timestamp int64
	tool      *toolStats
}

func summarizeFathom(conn *sqlite3.Conn, summary *Summary) error {
	for _, table := range []string{"sessions", "agents"} {
		if ok, err := hasTable(conn, table); err != nil {
			return err
		} else if !ok {
			return fmt.Errorf("incomplete Fathom trace: it has no %s table", table)
		}
	}
	r := fathomReader{aggregator: newAggregator(), agents: map[string]*agentStats{}}
	err := database.QueryRows(conn, "SELECT agent_id, tool_name, success, duration_ms, created_at, rowid FROM tool_results", r.readCall)
	if err != nil {
		return err
	}
	for _, agent := range r.agents {
		r.inferBatches(agent.callEnds)
		agent.callEnds = nil
	}
	summary.UndatedCalls = r.undatedCount
	summary.StartGroups = groupStartTimes(r.starts)
	r.fillSummary(summary)

	if err := r.readAgents(conn, summary); err != nil {
		return err
	}
	return database.QueryRows(conn, "SELECT id, query, status, created_at FROM sessions ORDER BY julianday(created_at) DESC, id", func(row *sqlite3.Stmt) error {
		summary.Sessions = append(summary.Sessions, Session{row.ColumnText(0), row.ColumnText(1), row.ColumnText(2), row.ColumnText(3)})
		return nil
	})
}

func (r *fathomReader) getAgent(id []byte) *agentStats {
	agent := r.agents[string(id)]
	if agent == nil {
		agent = &agentStats{ID: string(id)}
		r.agents[agent.ID] = agent
	}
	return agent
}

func (r *fathomReader) readCall(row *sqlite3.Stmt) error {
	const agentID, toolName, success, durationMS, createdAt, rowID = 0, 1, 2, 3, 4, 5
	newColumnError := func(column int, expected string) error {
		return fmt.Errorf("corrupt trace: row %d of tool_results has %s %.40q, which is not %s",
			row.ColumnInt64(rowID), row.ColumnName(column), row.ColumnText(column), expected)
	}
	if row.ColumnType(success) != sqlite3.INTEGER {
		return newColumnError(success, "1 or 0")
	}
	kind := row.ColumnType(durationMS)
	ms := row.ColumnInt64(durationMS)
	if kind != sqlite3.INTEGER && kind != sqlite3.NULL || ms < 0 || ms > maxCallDuration.Milliseconds() {
		return newColumnError(durationMS, "a duration in whole milliseconds")
	}

	agent, tool := r.getAgent(row.ColumnRawText(agentID)), r.getTool(row.ColumnRawText(toolName))
	duration, succeeded := ms*int64(time.Millisecond), row.ColumnBool(success)
	tool.addCall(duration, succeeded)
	agent.Calls++
	agent.BusyMS += float64(ms)
	if succeeded {
		agent.Succeeded++
	}
	end, hasTimestamp := parseTimestamp(row.ColumnRawText(createdAt))
	if !hasTimestamp {
		r.undatedCount++
		return nil
	}
	agent.callEnds = append(agent.callEnds, callEnd{end, tool})
	r.starts = append(r.starts, end-duration)
	return r.addSpan(tool, end-duration, end)
}

// parseTimestamp parses RFC 3339 text and truncates it to milliseconds, the resolution of Fathom's
// durations.
func parseTimestamp(text []byte) (unixNano int64, ok bool) {
	var t time.Time
	const maxUnixSeconds = 7_258_118_400 // the year 2200; nanoseconds overflow soon after
	if t.UnmarshalText(text) != nil || t.Unix() < 0 || t.Unix() > maxUnixSeconds {
		return 0, false
	}
	return t.UnixMilli() * int64(time.Millisecond), true
}

func (r *fathomReader) inferBatches(callEnds []callEnd) {
	slices.SortFunc(callEnds, func(a, b callEnd) int { return cmp.Compare(a.timestamp, b.timestamp) })
	var batch []*toolStats
	for i, call := range callEnds {
		if i > 0 && call.timestamp-callEnds[i-1].timestamp > int64(maxBatchGap) {
			r.addBatch(batch)
			batch = batch[:0]
		}
		batch = append(batch, call.tool)
	}
	r.addBatch(batch)
}

func groupStartTimes(starts []int64) []Group {
	slices.Sort(starts)
	sizes := map[int]int{}
	for len(starts) > 0 {
		size := 1
		for size < len(starts) && starts[size]-starts[0] <= int64(startGroupWidth) {
			size++
		}
		sizes[size]++
		starts = starts[size:]
	}
	return buildHistogram(sizes)
}

func (r *fathomReader) readAgents(conn *sqlite3.Conn, summary *Summary) error {
	const agents = "SELECT id, role, status, task, tokens_used, created_at, completed_at FROM agents ORDER BY julianday(created_at), id"
	err := database.QueryRows(conn, agents, func(row *sqlite3.Stmt) error {
		agent := r.getAgent(row.ColumnRawText(0)).Agent
		agent.Role, agent.Status, agent.Task, agent.Tokens = row.ColumnText(1), row.ColumnText(2), row.ColumnText(3), row.ColumnInt64(4)
		created, hasStart := parseTimestamp(row.ColumnRawText(5))
		if completed, hasEnd := parseTimestamp(row.ColumnRawText(6)); hasStart && hasEnd && completed >= created {
			agent.WallMS = new(toMilliseconds(completed - created))
		}
		summary.Agents = append(summary.Agents, agent)
		summary.Tokens += agent.Tokens
		return nil
	})
	if summary.WindowMS > 0 {
		summary.TokensPerSecond = float64(summary.Tokens) / summary.WindowMS * 1000
	}
	return err
}
