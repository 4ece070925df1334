package trace

import (
	"errors"
	"fmt"

	"github.com/ncruces/go-sqlite3"

	"github.com/org/fathom-bench/executor/internal/database"
)

func summarizeNative(conn *sqlite3.Conn, summary *Summary) error {
	if ok, err := hasTable(conn, "calls"); err != nil {
		return err
	} else if !ok {
		return errors.New("corrupt trace: the calls table is missing")
	}
	totals := newAggregator()
	var batch []*toolStats
	var batchNumber int64
	const calls = "SELECT batch, tool, start_ns, end_ns, success, exclusive, parallel FROM calls ORDER BY batch"
	err := database.QueryRows(conn, calls, func(row *sqlite3.Stmt) error {
		if number := row.ColumnInt64(0); number != batchNumber {
			totals.addBatch(batch)
			batch, batchNumber = batch[:0], number
		}
		tool, start, end := totals.getTool(row.ColumnRawText(1)), row.ColumnInt64(2), row.ColumnInt64(3)
		if start <= 0 || end < start {
			return fmt.Errorf("corrupt trace: a call of batch %d runs from %d to %d ns", batchNumber, start, end)
		}
		batch = append(batch, tool)
		tool.addCall(end-start, row.ColumnBool(4))
		if row.ColumnBool(5) {
			tool.Exclusive++
		}
		tool.canOverlap = tool.canOverlap || row.ColumnBool(6)
		return totals.addSpan(tool, start, end)
	})
	if err != nil {
		return err
	}
	totals.addBatch(batch)
	totals.fillSummary(summary)
	return nil
}
