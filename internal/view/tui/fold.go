package tui

import "github.com/hotasm/hotasm/internal/listing"

// line returns the source line under the cursor, or that its instruction is shown under, or nil.
func (m *model) line() *listing.SourceFrame {
	l := m.current()
	switch row := l.row(); {
	case m.inPane():
		if line := l.outline[l.pane.cursor]; line.Kind != listing.CodeLine {
			return l.folds.Parent(line.Frame)
		}
		return l.outline[l.pane.cursor].Frame
	case row.Kind == listing.InstRow:
		return l.folds.Shown(l.doc.Frame(row.First))
	default:
		return row.Frame
	}
}

// fold hides or shows the source of the inlined call that the cursor is on or in.
func (m *model) fold() {
	l, line := m.current(), m.line()
	if _, foldable := l.folds[line]; !foldable && line != nil {
		line = l.folds.Parent(line)
	}
	if line == nil {
		m.message = "Nothing is inlined here."
		return
	}
	l.folds[line] = !l.folds[line]
	l.refold(line)
}

// foldAll folds every inlined call, or if none is in sight unfolded, unfolds them all.
func (m *model) foldAll() {
	l, line, fold := m.current(), m.line(), false
	for call, folded := range l.folds {
		fold = fold || !folded && call.Caller == nil
	}
	for call := range l.folds {
		l.folds[call] = fold
	}
	l.refold(l.folds.Shown(line))
}

// refold follows a change of folds. The pane's cursor goes to a line, and keeps its place on the screen.
func (l *visit) refold(line *listing.SourceFrame) {
	l.stale = true
	if l.outline != nil {
		from := l.pane.cursor
		l.makeOutline()
		l.pane.cursor = max(l.outlineRow(line), 0)
		l.pane.top += l.pane.cursor - from
	}
}
