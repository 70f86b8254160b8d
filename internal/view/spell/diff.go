package spell

import (
	"fmt"
	"math"
	"strings"

	"github.com/hotasm/hotasm/internal/diff"
	"github.com/hotasm/hotasm/internal/printable"
	"github.com/hotasm/hotasm/internal/short"
)

// Comparison words the figures and names of a [diff.Diff].
type Comparison struct {
	*diff.Diff
	Names Names
	// All costs are in one unit, so that they can be compared at a glance.
	unit     string
	scale    float64
	decimals int
}

// NewComparison chooses the unit and the short names.
func NewComparison(d *diff.Diff) *Comparison {
	titles := make([]string, len(d.Functions))
	for i, f := range d.Functions {
		titles[i] = f.Title
	}
	c := &Comparison{Diff: d, Names: Names{Names: short.New(titles)}, unit: "ms", scale: 1e6, decimals: 1}
	if !d.Timer {
		c.unit, c.scale = "", 1
		for _, unit := range []string{"k", "M", "G"} {
			if max(d.Total.Old.Period, d.Total.New.Period) >= 1e5*c.scale {
				c.unit, c.scale = unit, 1000*c.scale
			}
		}
		if c.unit == "" && !d.Repeated() {
			c.decimals = 0
		}
	}
	return c
}

// WithUnit returns a heading or a figure with the unit after it.
func (c *Comparison) WithUnit(text string) string { return strings.TrimSpace(text + " " + c.unit) }

// Amount returns a cost, or for none, "".
func (c *Comparison) Amount(a diff.Amount) string {
	if a.Period == 0 {
		return ""
	}
	return fmt.Sprintf("%.*f", c.decimals, a.Period/c.scale)
}

// Delta returns the difference of two costs.
func (c *Comparison) Delta(change diff.Change) string {
	return fmt.Sprintf("%+.*f", c.decimals, change.Delta()/c.scale)
}

// Relative returns a change as a percentage of the old cost, or if there was none, "".
func Relative(change diff.Change) string { return percentOf("%+.*f%%", change.Delta(), change.Old) }

// Interval is like [Relative] for the noise.
func Interval(change diff.Change) string { return percentOf("±%.*f%%", change.Noise, change.Old) }

func percentOf(format string, part float64, whole diff.Amount) string {
	if whole.Period == 0 {
		return ""
	}
	percent := 100 * part / whole.Period
	if math.Abs(percent) >= 1000 {
		return fmt.Sprintf(format, 0, percent)
	}
	return fmt.Sprintf(format, 1, percent)
}

// Measured says what one side has, such as "5 runs of 1.02 s, 20400 samples of cpu-clock".
func Measured(s *diff.Side, total diff.Amount) string {
	runs := "1 run"
	if s.Runs() > 1 {
		runs = fmt.Sprint(s.Runs(), " runs")
	}
	if elapsed := s.Elapsed(); elapsed > 0 {
		runs += fmt.Sprintf(" of %.2f s", elapsed.Seconds())
	}
	return fmt.Sprintf("%s, %d samples of %s", runs, total.Samples, printable.String(s.Event()))
}

// Legend says, in lines that fit 80 columns, what the figures are and what noise is taken from.
func (c *Comparison) Legend() []string {
	remedy := "record with --repeat 5."
	if c.New.Summed() {
		remedy = "give several profiles a side."
	}
	lines := []string{
		"~ marks a change that is within sampling noise. With one run a side the spread",
		"between runs is unknown, and may be far wider: " + remedy,
	}
	if c.Repeated() {
		lines = []string{"Costs are the mean of a run. ~ marks a change within the spread between runs."}
	}
	if c.Children {
		lines = append(lines, "Each function's cost includes what it called.")
	}
	return lines
}

// Where says which function of its name one is, and whether its inlined copies count for it. It may be "".
func Where(f *diff.Function, fullPaths bool) string {
	var parts []string
	for _, path := range []string{f.Image, f.File} {
		if path != "" {
			parts = append(parts, Path(path, fullPaths))
		}
	}
	switch {
	case f.Name == diff.Kernel:
		parts = append(parts, f.Reason)
	case f.OldInlined && f.NewInlined:
		parts = append(parts, "with inlined copies")
	case f.OldInlined:
		parts = append(parts, "was inlined")
	case f.NewInlined:
		parts = append(parts, "now inlined")
	}
	return strings.Join(parts, ", ")
}
