package tui

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/hotasm/hotasm/internal/annotate"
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
func (m *model) functionTitle(e *annotate.Entry, width int) string {
	figures := fmt.Sprintf("%.2f%% of %s ", m.profile.Share(e.Costs, m.event), m.eventName(m.event))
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

func (m *model) eventName(event int) string { return printable.String(m.profile.Events[event].Name) }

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
	if m.sheet == nil && len(m.profile.Events) > 1 {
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

func widthOf(text string) int { return ansi.StringWidthWc(text) }

func blanks(n int) string { return strings.Repeat(" ", max(n, 0)) }

// fit cuts or pads coloured text to a width.
func fit(text string, width int) string {
	if widthOf(text) > width {
		text = ansi.TruncateWc(text, width, "…")
	}
	return text + blanks(width-widthOf(text))
}

func alignRight(text string, width int) string { return blanks(width-widthOf(text)) + text }

// spread puts two texts at the ends of a line. The left one is sure of half of it.
func spread(left, right string, width int) string {
	room := max(width-widthOf(right)-1, width/2)
	return fit(fit(left, room)+" "+right, width)
}

func wrap(text string, width int) []string { return strings.Split(ansi.WrapWc(text, width, ""), "\n") }

// join puts two blocks of lines side by side, with a rule between them.
func (m *model) join(left, right []string) []string {
	for i := range left {
		left[i] += m.theme.faint.on("│") + right[i]
	}
	return left
}

// figure is one cell of a column of figures, which is blank for no samples.
func (m *model) figure(cost annotate.Cost, percent float64) string {
	if cost.Samples == 0 {
		return blanks(m.Value.Width())
	}
	return alignRight(" "+m.theme.heatOf(percent).on(string(m.Value.Append(nil, cost, percent))), m.Value.Width())
}

// figures is a cell for each event in sight.
func (m *model) figures(costs annotate.Costs, percent func(annotate.Costs, int) float64) string {
	var cells strings.Builder
	for _, event := range m.events {
		cells.WriteString(m.figure(costs.At(event), percent(costs, event)))
	}
	return cells.String()
}

// figuresWidth is that of the figures of a function or an instruction.
func (m *model) figuresWidth() int {
	if m.calls {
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
