//go:build ignore && go1.21

// This file is compiled with serve.go and package profiler's recorder. After "ran", two
// more commands may come before the number:
//
//	record KIND   answered by "done" or "refused TEXT"
//	stop          answered by "done JSON"

package testing

import (
	"encoding/json"
	"strings"
)

// handleProfileCommand executes a "record" or "stop" command.
func (d *fathomDriver) handleProfileCommand(command string) (reply string) {
	if kind, ok := strings.CutPrefix(command, "record "); ok {
		var err error
		if d.recorder, err = StartfathomRecorder(kind); err != nil {
			return "refused " + err.Error()
		}
		return "done"
	}
	if d.recorder == nil {
		return "refused no profile is being recorded"
	}
	result, _ := json.Marshal(d.recorder.Stop()) // encoding bytes and numbers cannot fail
	d.recorder = nil
	return "done " + string(result)
}

// fathomNotifyTimer is called whenever the timer of target starts or stops.
func fathomNotifyTimer(target *B, on bool) {
	if d := fathom; d != nil && d.recorder != nil && d.current != nil && d.current.B == target {
		d.recorder.Timing(on && d.current.resets >= d.current.setupResets)
	}
}

// fathomNotifyReset is called by ResetTimer. A profile cannot be reset, so recording starts after as many calls as
// the previous batch made.
func fathomNotifyReset(target *B) {
	if d := fathom; d != nil && d.current != nil && d.current.B == target {
		d.current.resets++
		fathomNotifyTimer(target, target.timerOn)
	}
}
