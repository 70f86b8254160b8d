package tui

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/hotasm/hotasm/internal/profile"
)

// figure is one cell of a column of figures, which is blank for no samples.
func (m *model) figure(cost profile.Cost, percent float64) string {
	if cost.Samples == 0 {
		return blanks(m.Value.Width())
	}
	return alignRight(" "+m.theme.heatOf(percent).on(string(m.Value.Append(nil, cost, percent))), m.Value.Width())
}

// figures is a cell for each event in sight.
func (m *model) figures(costs profile.Costs, percent func(profile.Costs, int) float64) string {
	var cells strings.Builder
	for _, event := range m.events {
		cells.WriteString(m.figure(costs.At(event), percent(costs, event)))
	}
	return cells.String()
}

// figuresWidth is that of the figures of a function or an instruction.
func (m *model) figuresWidth() int {
	if m.showsCalls() {
		return 2 * len(m.events) * m.Value.Width()
	}
	return len(m.events) * m.Value.Width()
}

// headings heads what figures returns. Events that stand side by side go by their names, the leading one marked.
func (m *model) headings(title string, named bool) string {
	if len(m.events) == 1 || !named {
		return alignRight(title, len(m.events)*m.Value.Width())
	}
	var cells strings.Builder
	for _, event := range m.events {
		name := ansi.TruncateWc(m.eventName(event), m.Value.Width()-1, "…")
		if event == m.event {
			name = "\x1b[4m" + name + "\x1b[24m"
		}
		cells.WriteString(alignRight(name, m.Value.Width()))
	}
	return cells.String()
}

// meter draws a fraction as a bar.
func meter(fraction float64, width int) string {
	eighths := min(int(fraction*float64(8*width)+0.5), 8*width)
	bar := strings.Repeat("█", eighths/8) + [...]string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}[eighths%8]
	return fit(bar, width)
}
