package tui

import (
	tea "charm.land/bubbletea/v2"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/view/spell"
	"github.com/hotasm/hotasm/internal/view/text"
)

// This file has the keys that do more than flip a switch.

func flip(on *bool) { *on = !*on }

// lacksSource reports, and tells the user, that the open function is known to have no source.
func (m *model) lacksSource() bool {
	l := m.current()
	lacks := l != nil && l.ready() && l.doc.source && len(l.doc.Frames) == 0
	if lacks {
		m.message = "This function has no line information; build with -g, or install its debug symbols."
	}
	return lacks
}

func (m *model) toggleSource() {
	if m.lacksSource() {
		return
	}
	flip(&m.Source)
	if l := m.current(); m.Source && l != nil && l.ready() && l.doc.source && !l.doc.hasText {
		m.message = "The source of this function was not found; if its tree has moved, use --prefix."
	}
}

func (m *model) togglePane() {
	switch {
	case m.lacksSource():
	case m.split():
		m.layout, m.current().paneHasKeys = interleaved, false
	default:
		m.layout, m.Source = beside, true
	}
}

func (m *model) toggleSyntax() {
	if m.syntax == disasm.ATT {
		m.syntax, m.message = disasm.Intel, "Intel syntax for x86."
	} else {
		m.syntax, m.message = disasm.ATT, "AT&T syntax for x86."
	}
}

func (m *model) nextEvent() {
	events := m.catalog.Events
	for step := 1; step < len(events); step++ {
		if next := (m.event + step) % len(events); events[next].Total.Samples > 0 {
			m.showEvent(next)
			m.leavePath()
			return
		}
	}
	m.message = "No other event has samples."
}

// leavePath follows a change of event. A path belongs to the tree of one, so the next opens at the same function.
func (m *model) leavePath() {
	if m.home == listHome {
		return
	}
	for _, l := range m.open {
		l.node, l.route = nil, nil
	}
	if len(m.open) > 0 {
		m.seekFunction(m.open[0].entry)
	}
}

func (m *model) toggleCalls() {
	if m.home != listHome {
		m.message = "The code of a tree always shows the cost of calls."
	} else if m.needChains() {
		flip(&m.calls)
		m.rank()
	}
}

func (m *model) needBranches() bool {
	if !m.catalog.HasBranches() {
		m.message = "The recording has no branch stacks; record with perf record -b."
	}
	return m.catalog.HasBranches()
}

func (m *model) toggleCycleRange() {
	if m.needBranches() {
		m.branches, m.cycleRange = true, !m.cycleRange
	}
}

func (m *model) toggleMouse() {
	flip(&m.noMouse)
	if m.noMouse {
		m.message = "The mouse now selects text."
	}
}

func (m *model) unfilterOrQuit() {
	if m.list.filter == "" {
		m.quit()
	} else {
		m.retype("")
	}
}

// print saves the function in the compact layout, under the switches that it shares with the browser.
func (m *model) print() {
	l, style, save := m.current(), m.Style, m.Save
	style.Color = false
	opts := m.catalog.Options
	opts.Types = m.types
	name := fileName(spell.Title(l.figured()))
	content := text.AppendCompact(nil, m.catalog.With(opts), l.doc.Function, m.events, style)
	m.start(func() tea.Msg {
		if err := save(name, content); err != nil {
			return told(err.Error())
		}
		return told("Wrote " + name)
	})
}
