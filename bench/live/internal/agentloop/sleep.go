package agentloop

import (
	"context"
	"time"
)

// sleepWithContext waits for d or until ctx is done. If precise is set, it ends with short
// sleeps and a busy wait, because a timer can be 1 ms late, several times the overhead being
// measured. The busy wait is brief, since a loaded host deprioritizes a spinning thread.
func sleepWithContext(ctx context.Context, d time.Duration, precise bool) error {
	const timerError, sleepError = 1500 * time.Microsecond, 120 * time.Microsecond
	end := time.Now().Add(d)
	if precise {
		d -= timerError
	}
	if d > 0 {
		select {
		case <-time.After(d):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	for remaining := time.Until(end); remaining > 0; remaining = time.Until(end) {
		if remaining > sleepError {
			sleepBriefly(remaining - sleepError)
		}
	}
	return nil
}
