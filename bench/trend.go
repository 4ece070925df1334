package bench

import "time"

// AnyCPU is the CPU of a trend that does not depend on one, as that of a count.
const AnyCPU = "any CPU"

// A Trend is one metric's history on a branch.
type Trend struct {
	// Points were all measured on one kind of CPU, and come oldest first.
	CPU    string  `json:"cpu"`
	Points []Point `json:"points"`
	// Steps are the change points, oldest first.
	Steps []Step `json:"steps,omitempty"`
	// Creep is set where recent small changes add up to more than the tolerance.
	Creep *Step `json:"creep,omitempty"`
}

// A Point is one stored run's value.
type Point struct {
	Commit string    `json:"commit,omitempty"`
	Saved  time.Time `json:"saved"`
	Value  float64   `json:"value"`
}

// A Step is a lasting change in cost that begins at a point.
type Step struct {
	// At indexes [Trend.Points].
	At int `json:"at"`
	// Change is a fraction of cost, so positive is worse for rates too. It is 0 from a cost of zero.
	Change float64 `json:"change"`
	// From and To are the values on either side.
	From float64 `json:"from"`
	To   float64 `json:"to"`
}

// History is the trends of a branch or a baseline: one for each metric and CPU.
type History struct {
	Schema int             `json:"schema"`
	Name   string          `json:"name"`
	Series []HistorySeries `json:"series"`
	// Notes are sentences for the reader, in plain text.
	Notes []string `json:"notes,omitempty"`
}

// A HistorySeries is a trend with the suite and the metric that it describes.
type HistorySeries struct {
	Suite string `json:"suite"`
	Metric
	Trend
}
