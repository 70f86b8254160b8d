package tui

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/printable"
	"github.com/hotasm/hotasm/internal/view/spell"
)

// draw returns the screen: a title, a body, and a line for hints, messages and the prompt.
func (m *model) draw() string {
	if m.tooSmall() {
		return fit("The window is too small.", m.width)
	}
	body := area{0, 1, m.width, m.height - 1 - len(m.footLines())}
	var title string
	var lines []string
	switch l := m.current(); {
	case m.sheet != nil:
		title, lines = " "+bold.on(m.sheet.title), m.drawSheet(body)
	case l != nil:
		title, lines = m.functionTitle(l.entry, m.width), m.drawFunction(l, body)
	default:
		title, lines = m.listTitle(), m.drawList(body)
	}
	return strings.Join(slices.Concat([]string{m.theme.bar.behind(fit(title, m.width))}, lines, m.footLines()), "\n")
}

func (m *model) tooSmall() bool { return m.width < 20 || m.height < 6 }

// functionTitle gives a long name the room that the figures leave.
func (m *model) functionTitle(e *listing.Entry, width int) string {
	figures := fmt.Sprintf("%.2f%% of %s ", m.catalog.Share(e.Costs, m.event), m.eventName(m.event))
	if width >= 100 {
		figures = fmt.Sprintf("%s, %s", samples(e.Costs.At(m.event).Samples), figures)
	}
	return spread(" "+bold.on(spell.Title(e))+"  "+spell.Path(e.Image.Name, m.FullPaths), figures, width)
}

func samples(n uint64) string {
	if n == 1 {
		return "1 sample"
	}
	return fmt.Sprint(n, " samples")
}

func (m *model) eventName(event int) string { return printable.String(m.catalog.Events[event].Name) }

// footLines is one line, unless a message needs more.
func (m *model) footLines() []string {
	switch {
	case m.search.prompt != "":
		prompt := m.search.prompt + m.search.typed + reverse.on(" ")
		return []string{fit(ansi.TruncateLeftWc(prompt, widthOf(prompt)-m.width, ""), m.width)}
	case m.message != "":
		lines := wrap(printable.String(m.message), m.width-2)
		lines = lines[:min(len(lines), m.height/4)]
		for i, line := range lines {
			lines[i] = fit(" "+m.theme.warning.on(line), m.width)
		}
		return lines
	}
	hints := []string{"Enter", "open", "/", "filter", "u", "unannotated", "t", "figures"}
	switch {
	case m.sheet != nil && m.sheet.callers != nil:
		hints = []string{"Enter", "go to the call", "q", "back"}
	case m.sheet != nil:
		hints = []string{"↑↓", "scroll", "q", "back"}
	case m.current() != nil:
		hints = []string{"Enter", "follow", "←", "back", "Tab", "next hot", "/", "search", "v", "pane", "z", "fold", "s", "source", "T", "types"}
		if m.split() {
			hints = slices.Insert(hints, 10, "w", "other pane")
		}
	}
	if m.sheet == nil && m.hasChains {
		hints = slices.Insert(hints, 4, "x", "callers", "C", "call costs")
	}
	if m.sheet == nil && len(m.catalog.Events) > 1 {
		hints = slices.Insert(hints, 4, "e", "event")
	}
	hint := func(key, what string) string {
		return " " + m.theme.accent.on(key) + " " + m.theme.faint.on(what) + " "
	}
	line, last := "", hint("h", "help")
	if m.sheet != nil {
		last = m.theme.faint.on(fmt.Sprintf("%d/%d ", m.sheet.cursor+1, m.sheet.count))
	}
	for pair := range slices.Chunk(hints, 2) {
		if longer := line + hint(pair[0], pair[1]); widthOf(longer+last) < m.width {
			line = longer
		}
	}
	return []string{spread(line, last, m.width)}
}
