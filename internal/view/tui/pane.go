package tui

import (
	"slices"
	"strconv"
	"strings"

	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/internal/view/spell"
)

// This file is the source pane. Whichever of it and the instructions has the keys, the other follows.

func (l *visit) makeOutline() {
	l.outline = l.doc.Outline(l.folds)
	l.pane.count = len(l.outline)
}

// outlineRow returns the pane's row for a line, or -1.
func (l *visit) outlineRow(line *listing.SourceFrame) int {
	return slices.IndexFunc(l.outline, func(o listing.OutlineLine) bool { return o.Kind == listing.CodeLine && o.Frame == line })
}

func (l *visit) followPane(event int) {
	if l.outline[l.pane.cursor].Kind == listing.CodeLine {
		l.reveal(l.rowOf(l.doc.HottestOf(l.outline[l.pane.cursor].Frame, event)))
	}
}

func (m *model) drawPane(l *visit, a area) []string {
	linked := l.outlineRow(m.line())
	if !l.paneHasKeys && linked >= 0 {
		l.pane.reveal(linked)
	}
	l.pane.place(area{a.x, a.y + 1, a.width, a.height - 1})
	heading := m.headings(m.Value.Title(), true)
	if m.showsCalls() {
		heading += m.headings("Callees", false)
	}
	heading = m.theme.faint.on(fit(heading+"  Source", a.width))
	return append([]string{heading}, l.pane.lines(func(row int) string {
		line := fit(m.outlineLine(l, l.outline[row]), a.width)
		switch {
		case row == l.pane.cursor && l.paneHasKeys:
			return m.theme.cursor.behind(line)
		case row == linked && !l.paneHasKeys:
			return m.theme.linked.behind(line)
		}
		return line
	})...)
}

func (m *model) outlineLine(l *visit, line listing.OutlineLine) string {
	t, frame := &m.theme, line.Frame
	var costs, under profile.Costs
	number, mark, text := "", " ", sourceText(line.Text)
	if frame.Caller != nil {
		text = strings.TrimSpace(text) // the nesting has taken the room
	}
	switch line.Kind {
	case listing.Heading:
		text = t.source.on(string(spell.AppendOrigin(nil, frame, m.FullPaths)))
	case listing.ContextLine:
		text = t.faint.on(text)
	case listing.CodeLine:
		costs, under = frame.Costs, frame.Under
		mark = l.foldMark(frame)
		if frame.Library {
			text = t.library.on(m.runText(l, frame))
		} else if text == "" {
			text = t.faint.on(string(spell.AppendPosition(nil, frame, m.FullPaths)))
		}
	}
	if m.LineNumbers {
		if line.Kind != listing.Heading && !frame.Library {
			number = strconv.Itoa(int(line.Number))
		}
		number = " " + alignRight(number, 5)
	}
	nesting := strings.Repeat("┆ ", min(l.folds.Depth(frame), deepestIndent))
	figures := m.figures(costs, m.percentIn(l))
	if m.showsCalls() {
		figures += m.figures(under, m.percentUnder(l))
	}
	return figures + t.faint.on(number+" "+nesting) + t.accent.on(mark) + " " + l.shifted(m.highlight(text))
}
