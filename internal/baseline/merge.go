package baseline

// MergeHistories returns the runs of all baselines, given nearest first, in one history.
func MergeHistories(baselines ...*Baseline) History {
	var histories []*History
	for _, b := range baselines {
		histories = append(histories, &b.History)
	}
	return buildBoundedHistory(mergeColumns(histories))
}

// MayBeTrimmed reports whether h is long enough that older runs may have been dropped from it.
func (h History) MayBeTrimmed() bool { return len(h.Runs) >= minHistoryRuns }
