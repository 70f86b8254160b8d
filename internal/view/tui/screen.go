package tui

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/printable"
	"github.com/hotasm/hotasm/internal/short"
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
		title, lines = " "+bold.on(short.Fit(m.sheet.title, m.width-2)), m.drawSheet(body)
	case l != nil:
		title, lines = m.functionTitle(l, m.width), m.drawFunction(l, body)
	case m.home == listHome:
		title, lines = m.homeTitle(""), m.withPreview(body, m.list.count+1, 9, m.drawEntries)
	default:
		title, lines = m.homeTitle(m.treeTitle()), m.drawTreeHome(body)
	}
	return strings.Join(slices.Concat([]string{m.theme.bar.behind(fit(title, m.width))}, lines, m.footLines()), "\n")
}

func (m *model) tooSmall() bool { return m.width < 20 || m.height < 6 }

// functionTitle gives a long name the room that the figures leave.
func (m *model) functionTitle(l *visit, width int) string {
	e := l.figured()
	figures := fmt.Sprintf("%.2f%% of %s ", m.catalog.Share(e.Costs, m.event), m.eventName(m.event))
	if width >= roomy {
		figures = fmt.Sprintf("%s, %s", samples(e.Costs.At(m.event).Samples), figures)
	}
	if m.showsCalls() && e.Total.At(m.event) != e.Costs.At(m.event) {
		figures = fmt.Sprintf("%.2f%%, with callees %.2f%% ", m.catalog.Share(e.Costs, m.event), m.catalog.Share(e.Total, m.event))
	}
	if l.ready() && l.doc.route != nil {
		figures = m.theme.warning.on("on this path ") + figures
	}
	room := max(width-short.Width(figures), width/2) - 2
	name := short.Fit(m.entryName(e), room)
	if e.Inlined != "" && short.Width(m.entryName(e)) > room {
		name = short.Label(m.names.Of(e.Inlined), room/2) + " in "
		name += short.Label(m.names.Function(e.Function), room-short.Width(name))
	}
	return spread(" "+bold.on(name)+"  "+spell.Path(e.Image.Name, m.FullPaths), figures, width)
}

func (m *model) entryName(e *listing.Entry) string {
	if e.Inlined != "" {
		return m.names.Of(e.Inlined) + " inlined in " + m.names.Function(e.Function)
	}
	return m.names.Function(e.Function)
}

func (m *model) homeTitle(view string) string {
	figures := fmt.Sprintf("%s of %s", samples(m.catalog.Events[m.event].Total.Samples), m.eventName(m.event))
	if m.missed.At(m.event).Samples > 0 && (view == "" || m.width >= roomy) {
		share := m.catalog.Share(m.missed, m.event)
		figures += ", " + m.theme.warning.on(fmt.Sprintf("%.1f%% unannotated", max(share, 0.1)))
	}
	return spread(" "+bold.on(printable.String(m.Title))+"  "+view, figures+" ", m.width)
}

// leastPreview is the fewest rows that are worth giving to one.
const leastPreview = 8

// withPreview puts the preview beside some rows, which then get so many twentieths of the width, or below them, or on
// a low screen nowhere.
func (m *model) withPreview(a area, rows, twentieths int, draw func(area) []string) []string {
	switch {
	case a.height < 2*leastPreview, m.home != listHome && a.height < 3*leastPreview && a.width < wide, m.home == listHome && m.inSight() == nil:
		m.hidePreview()
		return draw(a)
	case a.width >= wide+2*(m.figuresWidth()-spell.Percent.Width()):
		left := a.width * twentieths / 20
		return m.join(draw(area{0, a.y, left, a.height}), m.drawPreview(area{left + 1, a.y, a.width - left - 1, a.height}))
	}
	above := min(a.height*max(twentieths, 10)/20, rows)
	return append(draw(area{0, a.y, a.width, above}), m.drawPreview(area{0, a.y + above, a.width, a.height - above})...)
}

func (m *model) drawPreview(a area) []string {
	l, below := m.inSight(), area{a.x, a.y + 1, a.width, a.height - 1}
	if l != nil {
		return append([]string{m.theme.bar.behind(m.functionTitle(l, a.width))}, m.drawListing(l, below)...)
	}
	why := "This code is in no known function; u says why."
	if isCut(m.tree().cursor().last.Frame) {
		why = "Callers are missing from the chains here; Enter says why."
	}
	return append([]string{m.theme.bar.behind(blanks(a.width))}, note(below, why)...)
}

// hidePreview puts it out of the mouse's reach.
func (m *model) hidePreview() {
	if l := m.inSight(); l != nil {
		l.area = area{}
	}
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
		return []string{fit(ansi.TruncateLeftWc(prompt, short.Width(prompt)-m.width, ""), m.width)}
	case m.message != "":
		lines := wrap(printable.String(m.message), m.width-2)
		lines = lines[:min(len(lines), m.height/4)]
		for i, line := range lines {
			lines[i] = fit(" "+m.theme.warning.on(line), m.width)
		}
		return lines
	}
	hint := func(key, what string) string {
		return " " + m.theme.accent.on(key) + " " + m.theme.faint.on(what) + " "
	}
	line, last := "", hint("h", "help")
	if m.sheet != nil {
		last = m.theme.faint.on(fmt.Sprintf("%d/%d ", m.sheet.cursor+1, m.sheet.count))
	}
	for pair := range slices.Chunk(m.hints(), 2) {
		if longer := line + hint(pair[0], pair[1]); short.Width(longer+last) < m.width {
			line = longer
		}
	}
	return []string{spread(line, last, m.width)}
}

// hints returns keys and what they do, in turn, the most useful first.
func (m *model) hints() (hints []string) {
	add := func(wanted bool, more ...string) {
		if wanted {
			hints = append(hints, more...)
		}
	}
	switch s := m.sheet; {
	case s != nil && s.choices == nil:
		return []string{"↑↓", "scroll", "q", "back"}
	case s != nil:
		add(true, "Enter", "go there")
		add(s.choices[s.cursor].narrow != nil, "F", "only the samples from this caller")
		return append(hints, "q", "back")
	case m.current() != nil:
		add(true, "Enter", "follow", "←", "back")
		add(m.current().node != nil, "< >", "caller, callee")
		add(len(m.catalog.Events) > 1, "e", "event")
		add(m.hasChains, "x", "callers")
		add(!m.showsCalls() && m.hasChains, "C", "call costs")
		add(true, "Tab", "next hot", "/", "search", "v", "pane")
		add(m.split(), "w", "other pane")
		return append(hints, "z", "fold", "s", "source", "T", "types", "W", "whole names")
	case m.home == listHome:
		add(true, "Enter", "open", "/", "filter")
		add(len(m.catalog.Events) > 1, "e", "event")
		add(m.hasChains, "2 3", "trees", "4", "flame", "x", "callers")
		add(len(m.catalog.Findings()) > 0, "E", "why slow")
		add(m.catalog.HasBranches(), "r", "mispredictions")
		add(true, "I", "inlined", "u", "unannotated")
		add(m.hasChains, "C", "call costs")
		return append(hints, "t", "figures", "W", "whole name")
	}
	add(true, "Enter", "code")
	add(m.home == treeHome, "→ ←", "in, out")
	add(m.home == flameHome, "+ -", "zoom")
	add(true, "/", "find", "1", "list")
	add(m.home == treeHome, "4", "flame")
	add(m.home == flameHome, "2 3", "trees")
	add(true, "i", "invert", "F", "narrow", "H", "hot path", "z", "fold", "I", "inlined")
	add(len(m.catalog.Events) > 1, "e", "event")
	return append(hints, "W", "whole name")
}
