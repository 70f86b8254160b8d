package tui

import (
	"slices"
	"strconv"
	"strings"

	"github.com/hotasm/hotasm/internal/annotate"
	"github.com/hotasm/hotasm/internal/view/spell"
)

// This file is the source pane. Whichever of it and the instructions has the keys, the other follows.

func (l *listing) makeOutline() {
	l.outline = l.doc.Outline(l.folds)
	l.pane.count = len(l.outline)
}

// outlineRow returns the pane's row for a line, or -1.
func (l *listing) outlineRow(line *annotate.Frame) int {
	return slices.IndexFunc(l.outline, func(o annotate.OutlineLine) bool { return o.Kind == annotate.CodeLine && o.Frame == line })
}

func (l *listing) followPane(event int) {
	if l.outline[l.pane.cursor].Kind == annotate.CodeLine {
		l.reveal(l.rowOf(l.doc.HottestOf(l.outline[l.pane.cursor].Frame, event)))
	}
}

func (m *model) drawPane(l *listing, a area) []string {
	linked := l.outlineRow(m.line())
	if !l.paneHasKeys && linked >= 0 {
		l.pane.reveal(linked)
	}
	l.pane.place(area{a.x, a.y + 1, a.width, a.height - 1})
	heading := m.theme.faint.on(fit(m.headings(m.Value.Title(), true)+"  Source", a.width))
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

func (m *model) outlineLine(l *listing, line annotate.OutlineLine) string {
	t, frame := &m.theme, line.Frame
	var costs annotate.Costs
	number, mark, text := "", " ", sourceText(line.Text)
	if frame.Caller != nil {
		text = strings.TrimSpace(text) // the nesting has taken the room
	}
	switch line.Kind {
	case annotate.Heading:
		text = t.source.on(string(spell.AppendOrigin(nil, frame, m.FullPaths)))
	case annotate.ContextLine:
		text = t.faint.on(text)
	case annotate.CodeLine:
		if costs, mark = frame.Costs, l.foldMark(frame); text == "" {
			text = t.faint.on(string(spell.AppendPosition(nil, frame, m.FullPaths)))
		}
	}
	if m.LineNumbers {
		if line.Kind != annotate.Heading {
			number = strconv.Itoa(int(line.Number))
		}
		number = alignRight(number, 6)
	}
	nesting := strings.Repeat("┆ ", min(frame.Depth, deepestIndent))
	return m.figures(costs, m.percentIn(l)) + t.faint.on(number+" "+nesting) + t.accent.on(mark) + " " + l.shifted(m.highlight(text))
}
