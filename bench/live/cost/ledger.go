package cost

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"sort"
	"sync"
)

// ErrCeiling reports a request that was not sent because its cost could exceed the ceiling.
var ErrCeiling = errors.New("cost ceiling reached")

// picodollars is an integer amount, so that reserving and releasing have no rounding error.
type picodollars int64

// maxUSD prevents overflow in sums of picodollars. A higher ceiling is clamped to it.
const maxUSD = 1e6

func toPicodollars(usd float64) picodollars {
	return picodollars(math.Round(min(usd, 2*maxUSD) * 1e12))
}

func (m picodollars) toUSD() float64 { return float64(m) / 1e12 }

// A Ledger enforces a cost ceiling. It is safe for concurrent use. A nil Ledger allows every
// request and records nothing.
type Ledger struct {
	prices  *Table
	ceiling picodollars

	mu                       sync.Mutex
	spent, assumed, reserved picodollars
	requests, retries        int
	usage                    Usage
	overrun                  error
	settled                  chan struct{} // closed and replaced at each settlement
}

// NewLedger returns a ledger that limits the total cost at prices to ceilingUSD.
func NewLedger(ceilingUSD float64, prices *Table) *Ledger {
	l := &Ledger{prices: prices, settled: make(chan struct{})}
	if ceilingUSD > 0 {
		l.ceiling = toPicodollars(min(ceilingUSD, maxUSD))
	}
	return l
}

// A Bound holds the maximum token counts of one request attempt.
type Bound struct {
	Provider, Model string
	Input, Output   int64
	// LeastOutput, if not zero, is the minimum to which Reserve may lower Output to stay under
	// the ceiling.
	LeastOutput int64
	Retry       bool
}

// A Reservation is the budget reserved for one attempt. The caller must call either Settle or
// Release, exactly once.
type Reservation struct {
	// Output is the output token limit that the request must specify.
	Output  int64
	ledger  *Ledger
	model   string
	price   Price
	maxCost picodollars
}

// Reserve reserves the maximum cost of b. If the budget is insufficient only because of
// pending reservations, it blocks until they settle, usually for far less. If it is
// insufficient because of settled charges, the error wraps [ErrCeiling].
func (l *Ledger) Reserve(ctx context.Context, b Bound) (Reservation, error) {
	if l == nil {
		return Reservation{Output: b.Output}, nil
	}
	price, err := l.prices.Lookup(b.Provider, b.Model)
	if err != nil {
		return Reservation{}, err
	}
	r := Reservation{ledger: l, model: b.Model, price: price}
	for {
		wait, err := l.tryReserve(b, &r)
		if err != nil {
			return Reservation{}, err
		}
		if wait == nil {
			return r, nil
		}
		select {
		case <-wait:
		case <-ctx.Done():
			return Reservation{}, context.Cause(ctx)
		}
	}
}

// tryReserve sets r to the largest reservation that b and the remaining budget allow. If
// pending reservations prevent that, it returns a channel that is closed at the next
// settlement.
func (l *Ledger) tryReserve(b Bound, r *Reservation) (<-chan struct{}, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	computeMaxCost := func(output int64) picodollars { return toPicodollars(r.price.computeMaxCost(b.Input, output)) }
	maxReduction := b.Output - min(b.Output, cmp.Or(b.LeastOutput, b.Output))
	reduction := sort.Search(int(maxReduction), func(reduction int) bool { return l.spent+computeMaxCost(b.Output-int64(reduction)) <= l.ceiling })
	r.Output = b.Output - int64(reduction)
	r.maxCost = computeMaxCost(r.Output)
	switch {
	case l.overrun != nil:
		return nil, l.overrun
	case l.spent+r.maxCost > l.ceiling:
		return nil, fmt.Errorf("%w: $%.4f of $%.4f is spent, and the next request to %s could cost $%.4f",
			ErrCeiling, l.spent.toUSD(), l.ceiling.toUSD(), b.Model, r.maxCost.toUSD())
	case l.spent+l.reserved+r.maxCost > l.ceiling:
		return l.settled, nil
	}
	l.reserved += r.maxCost
	l.requests++
	if b.Retry {
		l.retries++
	}
	return nil, nil
}

// Settle charges for u and returns the charge in dollars. If u is nil or fails
// [Usage.IsPlausible], it charges the full reservation.
func (r Reservation) Settle(u *Usage) float64 {
	l := r.ledger
	if l == nil {
		return 0
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	charge := r.maxCost
	if u != nil && u.IsPlausible() {
		charge = toPicodollars(r.price.ComputeCost(*u))
		l.usage = l.usage.Add(*u)
	} else {
		l.assumed += charge
	}
	if charge > r.maxCost {
		// The server ignored the output token limit, so reservations no longer bound the cost.
		l.overrun = fmt.Errorf("%w: %s billed $%.4f for a request that was limited to $%.4f, so nothing more is sent",
			ErrCeiling, r.model, charge.toUSD(), r.maxCost.toUSD())
	}
	l.spent = min(l.spent+charge, toPicodollars(2*maxUSD))
	r.releaseLocked()
	return charge.toUSD()
}

// Release cancels the reservation of an attempt that was not billed.
func (r Reservation) Release() {
	if r.ledger != nil {
		r.ledger.mu.Lock()
		defer r.ledger.mu.Unlock()
		r.releaseLocked()
	}
}

func (r Reservation) releaseLocked() {
	r.ledger.reserved -= r.maxCost
	close(r.ledger.settled)
	r.ledger.settled = make(chan struct{})
}

// Totals is a snapshot of a ledger's counters.
type Totals struct {
	// Requests counts all attempts, including Retries.
	Requests, Retries int
	Usage             Usage
	// AssumedUSD is the part of SpentUSD charged for attempts that reported no usage.
	SpentUSD, AssumedUSD, CeilingUSD float64
}

// Totals returns the current counters. The amounts exclude attempts in flight.
func (l *Ledger) Totals() Totals {
	if l == nil {
		return Totals{}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	return Totals{
		Requests: l.requests, Retries: l.retries, Usage: l.usage,
		SpentUSD: l.spent.toUSD(), AssumedUSD: l.assumed.toUSD(), CeilingUSD: l.ceiling.toUSD(),
	}
}
