package profile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Cost is what one event counted somewhere.
type Cost struct{ Samples, Period uint64 }

// Add adds other to c.
func (c *Cost) Add(other Cost) {
	c.Samples += other.Samples
	c.Period += other.Period
}

// Without returns c less a part of it.
func (c Cost) Without(part Cost) Cost { return Cost{c.Samples - part.Samples, c.Period - part.Period} }

// Hotter orders costs from high to low.
func (c Cost) Hotter(other Cost) int {
	return cmp.Or(cmp.Compare(other.Period, c.Period), cmp.Compare(other.Samples, c.Samples))
}

// Costs has a Cost for each of [Profile.Events]. Zeros at the end may be left out, so nil is no cost.
type Costs []Cost

// At returns the cost of an event.
func (c Costs) At(event int) Cost {
	if event >= len(c) {
		return Cost{}
	}
	return c[event]
}

// Add adds other to c.
func (c *Costs) Add(other Costs) {
	if len(other) == 0 {
		return
	}
	c.AddAt(len(other)-1, Cost{})
	sums := (*c)[:len(other)]
	for event, cost := range other {
		sums[event].Add(cost)
	}
}

// AddAt adds to the cost of one event.
func (c *Costs) AddAt(event int, cost Cost) {
	if event >= len(*c) {
		*c = append(*c, make(Costs, event+1-len(*c))...)
	}
	(*c)[event].Add(cost)
}

// Of returns the costs of some events, numbered as in that list.
func (c Costs) Of(events []int) (some Costs) {
	for i, event := range events {
		if cost := c.At(event); cost != (Cost{}) {
			some.AddAt(i, cost)
		}
	}
	return some
}

// Without returns c less a part of it.
func (c Costs) Without(part Costs) Costs {
	rest := slices.Clone(c)
	for event, cost := range part {
		rest.AddAt(event, Cost{}.Without(cost))
	}
	return rest
}

// Hotter orders costs from high to low, by the first event in which they differ.
func (c Costs) Hotter(other Costs) int {
	for event := range max(len(c), len(other)) {
		if order := c.At(event).Hotter(other.At(event)); order != 0 {
			return order
		}
	}
	return 0
}

// Samples returns the number of samples of all events.
func (c Costs) Samples() (sum uint64) {
	for _, cost := range c {
		sum += cost.Samples
	}
	return sum
}

// Measure is what a percentage is taken of.
type Measure struct {
	Global bool // of the event's total, not the function's
	Hits   bool // counting samples, not their periods
}

// ParseMeasure reads perf's spelling, such as local-period or global-hits.
func ParseMeasure(s string) (Measure, error) {
	scope, base, _ := strings.Cut(strings.ToLower(s), "-")
	if scope != "local" && scope != "global" || base != "period" && base != "hits" {
		return Measure{}, fmt.Errorf("%q is not one of local-period, local-hits, global-period and global-hits", s)
	}
	return Measure{Global: scope == "global", Hits: base == "hits"}, nil
}

func (m Measure) String() string {
	scope, base := "local", "period"
	if m.Global {
		scope = "global"
	}
	if m.Hits {
		base = "hits"
	}
	return scope + " " + base
}

// Of returns part as a percentage of whole.
func (m Measure) Of(part, whole Cost) float64 {
	switch {
	case part.Samples == 0 || whole.Samples == 0:
		return 0
	case m.Hits || whole.Period == 0:
		return 100 * float64(part.Samples) / float64(whole.Samples)
	}
	return 100 * float64(part.Period) / float64(whole.Period)
}

// Heat is how much attention a percentage deserves, with perf's thresholds.
type Heat uint8

// The degrees of heat.
const (
	Cold Heat = iota
	Warm      // over 0.5%
	Hot       // 5% and over
)

// HeatOf classifies a percentage.
func HeatOf(percent float64) Heat {
	switch {
	case percent >= 5:
		return Hot
	case percent > 0.5:
		return Warm
	}
	return Cold
}
