//go:build !unix

package checkout

import "context"

// RestoreOwner does nothing outside Unix.
func (r *Repo) RestoreOwner(context.Context) error { return nil }
