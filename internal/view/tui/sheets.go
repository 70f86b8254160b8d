package tui

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/printable"
	"github.com/hotasm/hotasm/internal/resolve"
	"github.com/hotasm/hotasm/internal/view/spell"
)

// sheet is a page that covers the screen: text to scroll through, or places to choose from.
type sheet struct {
	window
	title string
	// write makes the text for a width, and text keeps it.
	write   func(width int) []string
	text    []string
	heading string
	choices []choice
}

func (m *model) drawSheet(a area) []string {
	s := m.sheet
	if s.choices != nil {
		return m.drawChoices(a)
	}
	if s.width != a.width {
		s.text = s.write(a.width)
	}
	// Text has no cursor to see, so the cursor is its first line.
	s.area, s.count = a, max(len(s.text)-a.height+1, 1)
	s.move(0)
	s.top = s.cursor
	return fill(a, s.text[s.top:])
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
		misses := m.catalog.Misses()
		for _, miss := range misses {
			share := m.catalog.Share(miss.Costs, m.event)
			count := fmt.Sprintf("%s, %.2f%% of %s", samples(miss.Costs.Samples()), share, m.eventName(m.event))
			lines = append(lines, "", spread(" "+bold.on(printable.String(miss.Image)), m.theme.heatOf(share).on(count)+" ", width))
			lines = appendParagraph(lines, miss.Reason, width)
			for _, f := range miss.Functions {
				lines = append(lines, m.theme.faint.on(fmt.Sprintf("%10d  ", f.Costs.Samples()))+m.names.Of(f.Name))
			}
		}
		if len(misses) == 0 {
			lines = append(lines, "", " Every sample is on an instruction.")
		}
		for _, note := range m.catalog.Notes() {
			lines = append(lines, "", " "+m.theme.warning.on("Warning"))
			lines = appendParagraph(lines, note, width)
		}
		return lines
	}}
}

// showCuts tells why some chains lack their callers.
func (m *model) showCuts() {
	m.sheet = &sheet{title: "Call chains that end early", write: func(width int) (lines []string) {
		for _, text := range append([]string{"Callers are missing from the chains here."}, m.catalog.Profile.Notes...) {
			lines = appendParagraph(append(lines, ""), text, width)
		}
		return lines
	}}
}

// showWholeNames spells out the names that the cursor is on.
func (m *model) showWholeNames() {
	type entry struct{ heading, name string }
	var entries []entry
	addFunction := func(f *resolve.Function) {
		entries = append(entries, entry{"Function", image.DemangleFull(f.Symbol.Name)})
		if f.Name() != f.Symbol.Name {
			entries = append(entries, entry{"Symbol", f.Symbol.Name})
		}
		entries = append(entries, entry{"Binary", f.Image.Name})
	}
	l, t := m.inSight(), m.tree()
	switch {
	case t != nil && m.current() == nil:
		for _, n := range t.cursor().nodes() {
			if isFunction(n.Frame) {
				addFunction(n.Location.Function)
			} else {
				entries = append(entries, entry{"Frame", n.Name})
			}
		}
	case l == nil:
		return
	case m.current() != nil && l.ready():
		i := l.row().First
		if in := &l.doc.Insts[i]; in.Ref != disasm.NoRef && !l.doc.Holds(in.Target) && l.doc.Target(i).Name != "" {
			entries = append(entries, entry{"Target", l.doc.Target(i).Name})
		}
		for frame := l.doc.Frame(i); frame != nil && frame.Caller != nil; frame = frame.Caller {
			entries = append(entries, entry{"Inlined, at " + string(spell.AppendPosition(nil, frame, true)), l.doc.FrameName(frame)})
		}
		addFunction(l.entry.Function)
	default:
		if l.inlined != nil {
			entries = append(entries, entry{"Inlined", l.inlined.Name})
		}
		addFunction(l.entry.Function)
	}
	m.sheet = &sheet{title: "Whole names", write: func(width int) (lines []string) {
		for _, e := range entries {
			lines = appendParagraph(append(lines, "", " "+bold.on(e.heading)), e.name, width)
		}
		return lines
	}}
}

func (m *model) needChains() bool {
	if !m.hasChains {
		m.message = "The recording has no call chains; record with -g."
	}
	return m.hasChains
}

// fileName makes a function's name safe as that of a file in the current directory.
func fileName(name string) string {
	const longest = 200
	name = strings.ReplaceAll(name, "/", "_")
	return strings.TrimLeft(strings.ToValidUTF8(name[:min(len(name), longest)], ""), ".-") + ".annotation"
}
