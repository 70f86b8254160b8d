package text

import (
	"bytes"

	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/printable"
	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/internal/view/spell"
)

// columns formats the figures at the left of a listing: one for each event, and then, with call chains, one more
// for each event with the cost under a call.
type columns struct {
	Style
	catalog *listing.Catalog
	events  []int
	zeros   []byte // the figures of most instructions
}

func newColumns(style Style, p *listing.Catalog, events []int) columns {
	c := columns{Style: style, catalog: p, events: events}
	c.zeros = bytes.Repeat(c.appendZero(nil), c.width()/c.cell())
	return c
}

func (c *columns) cell() int { return c.Value.Width() }

func (c *columns) width() int {
	if c.catalog.Children {
		return 2 * len(c.events) * c.cell()
	}
	return len(c.events) * c.cell()
}

// appendTitles fills the width of the columns.
func (c *columns) appendTitles(dst []byte) []byte {
	from := len(dst)
	dst = append(append(dst, ' '), c.Value.Title()...)
	if c.catalog.Children {
		dst = append(spell.AlignLeft(dst, from, c.width()/2), " Callees"...)
	}
	return spell.AlignLeft(dst, from, c.width())
}

// appendEventNames names the events as perf does.
func (c *columns) appendEventNames(dst []byte) []byte {
	if len(c.events) == 1 {
		return printable.Append(dst, c.catalog.Events[c.events[0]].Name)
	}
	dst = append(dst, "anon group { "...)
	for i, event := range c.events {
		if i > 0 {
			dst = append(dst, ", "...)
		}
		dst = printable.Append(dst, c.catalog.Events[event].Name)
	}
	return append(dst, " }"...)
}

// appendStats writes an instruction's figures.
func (c *columns) appendStats(dst []byte, f *listing.Function, stats *listing.Stats) []byte {
	return c.appendFigures(dst, f.Entry, stats.Costs, stats.Under)
}

// appendFigures fills the columns. Zeros are left blank in the compact layout.
func (c *columns) appendFigures(dst []byte, e *listing.Entry, costs, under profile.Costs) []byte {
	if costs == nil && under == nil {
		return append(dst, c.zeros...)
	}
	for _, event := range c.events {
		dst = c.appendValue(dst, costs.At(event), e.Percent(c.Measure, costs, event))
	}
	if c.catalog.Children {
		for _, event := range c.events {
			dst = c.appendValue(dst, under.At(event), e.PercentUnder(c.Measure, under, event))
		}
	}
	return dst
}

func (c *columns) appendZero(dst []byte) []byte {
	if c.Compact {
		return spell.AppendBlanks(dst, c.cell())
	}
	return append(dst, [...]string{spell.Percent: "    0.00", spell.Samples: "       0", spell.Period: "           0"}[c.Value]...)
}

func (c *columns) appendValue(dst []byte, cost profile.Cost, percent float64) []byte {
	if cost.Samples == 0 {
		return c.appendZero(dst)
	}
	from := len(dst)
	dst = c.Value.Append(append(dst, ' '), cost, percent)
	return c.paint(spell.AlignRight(dst, from, c.cell()), from, heatInk(percent))
}

// peak returns the highest percentage that a cost has in any column.
func (c *columns) peak(e *listing.Entry, costs profile.Costs) (peak float64) {
	for _, event := range c.events {
		peak = max(peak, e.Percent(c.Measure, costs, event))
	}
	return peak
}

// peakUnder is like peak for the cost under calls.
func (c *columns) peakUnder(e *listing.Entry, under profile.Costs) (peak float64) {
	for _, event := range c.events {
		peak = max(peak, e.PercentUnder(c.Measure, under, event))
	}
	return peak
}
