package tui

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/printable"
	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/internal/resolve"
	"github.com/hotasm/hotasm/internal/view/spell"
)

// sheet is a page that covers the screen: text to scroll through, or callers to choose from.
type sheet struct {
	window
	title string
	// write makes the text for a width, and text keeps it.
	write   func(width int) []string
	text    []string
	of      *listing.Entry
	callers []listing.Caller
}

func (m *model) drawSheet(a area) []string {
	s := m.sheet
	if s.callers != nil {
		s.place(a)
		return s.lines(func(row int) string {
			line := m.callerLine(s.callers[row])
			if row == s.cursor {
				return m.theme.cursor.behind(line)
			}
			return line
		})
	}
	if s.width != a.width {
		s.text = s.write(a.width)
	}
	// Text has no cursor to see, so the cursor is its first line.
	s.area, s.count = a, max(len(s.text)-a.height+1, 1)
	s.move(0)
	s.top = s.cursor
	page := window{area: a, count: len(s.text), top: s.top}
	return page.lines(func(row int) string { return fit(s.text[row], a.width) })
}

func (m *model) showHelp() {
	m.sheet = &sheet{title: "Keys", write: func(width int) (lines []string) {
		const keyWidth, columnWidth = 16, 76
		for _, group := range keyGroups() {
			lines = append(lines, "", " "+bold.on(group.title))
			for _, b := range group.bindings {
				if b.help != "" {
					lines = append(lines, "   "+fit(m.theme.accent.on(b.label), keyWidth)+b.help)
				}
			}
		}
		if width < 2*columnWidth {
			return lines
		}
		half := len(lines) / 2
		for lines[half] != "" {
			half--
		}
		left, right := slices.Concat(lines[:half], make([]string, len(lines))), lines[half:]
		for i := range right {
			right[i] = fit(left[i], columnWidth) + right[i]
		}
		return right
	}}
}

// showMisses tells of the samples that are on no instruction, and of the warnings so far.
func (m *model) showMisses() {
	m.sheet = &sheet{title: "Samples that are not annotated", write: func(width int) (lines []string) {
		const indent = 4
		paragraph := func(text string) {
			for _, line := range wrap(printable.String(text), width-indent-1) {
				lines = append(lines, blanks(indent)+line)
			}
		}
		misses := m.catalog.Misses()
		for _, miss := range misses {
			share := m.catalog.Share(miss.Costs, m.event)
			count := fmt.Sprintf("%s, %.2f%% of %s", samples(miss.Costs.Samples()), share, m.eventName(m.event))
			lines = append(lines, "", spread(" "+bold.on(printable.String(miss.Image)), m.theme.heatOf(share).on(count)+" ", width))
			paragraph(miss.Reason)
			for _, f := range miss.Functions {
				lines = append(lines, m.theme.faint.on(fmt.Sprintf("%10d  ", f.Costs.Samples()))+printable.String(f.Name))
			}
		}
		if len(misses) == 0 {
			lines = append(lines, "", " Every sample is on an instruction.")
		}
		for _, note := range m.catalog.Notes() {
			lines = append(lines, "", " "+m.theme.warning.on("Warning"))
			paragraph(note)
		}
		return lines
	}}
}

type callersFound struct {
	of      *listing.Entry
	callers []listing.Caller
}

func (m *model) findCallers() {
	if l := m.inSight(); l != nil && m.needChains() {
		p, e := m.catalog, l.entry
		m.start(func() tea.Msg { return callersFound{e, p.Callers(e)} })
	}
}

func (m *model) needChains() bool {
	if !m.hasChains {
		m.message = "The recording has no call chains; record with -g."
	}
	return m.hasChains
}

func (m *model) showCallers(found callersFound) {
	switch l := m.inSight(); {
	case l == nil || l.entry != found.of || m.search.prompt != "":
	case len(found.callers) == 0:
		m.message = "No call chain shows a caller of this function."
	default:
		m.sheet = &sheet{title: "Callers of " + spell.Title(found.of), of: found.of, callers: found.callers}
		m.sheet.count = len(found.callers)
	}
}

func (m *model) callerLine(c listing.Caller) string {
	target := resolve.Target{Addr: c.Addr}
	if c.Entry != nil {
		target.Name, target.Offset = c.Entry.Name(), uint64(c.Addr-c.Entry.Symbol.Addr)
	}
	whole := m.sheet.of
	if whole.Inlined != "" {
		whole = m.catalog.EntryAt(whole.Image, whole.Symbol.Addr)
	}
	figures := m.figures(c.Costs, func(costs profile.Costs, event int) float64 { return whole.PercentUnder(m.Measure, costs, event) })
	return spread(figures+"  "+string(spell.AppendTarget(nil, target)), m.theme.faint.on(spell.Path(c.Binary.Path, m.FullPaths))+" ", m.width)
}

// choose does what Enter does on a sheet.
func (m *model) choose() {
	if s := m.sheet; s.callers != nil {
		caller := s.callers[s.cursor]
		if caller.Entry == nil {
			m.message = "That call is in no known function."
			return
		}
		m.enter(caller.Entry, caller.Addr)
	}
	m.sheet = nil
}

// fileName makes a function's name safe as that of a file in the current directory.
func fileName(name string) string {
	const longest = 200
	name = strings.ReplaceAll(name, "/", "_")
	return strings.TrimLeft(strings.ToValidUTF8(name[:min(len(name), longest)], ""), ".-") + ".annotation"
}
