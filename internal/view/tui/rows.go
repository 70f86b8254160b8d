package tui

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/annotate"
	"github.com/hotasm/hotasm/internal/printable"
	"github.com/hotasm/hotasm/internal/view/spell"
)

// This file words the right-hand side of a listing's rows, which is also what a search looks through.

const deepestIndent = 8

func (m *model) asm() spell.Asm {
	return spell.Asm{Pad: true, Labels: !m.verbatim, Offsets: m.Offsets && !m.verbatim}
}

func (m *model) percentIn(l *listing) func(annotate.Costs, int) float64 {
	return func(costs annotate.Costs, event int) float64 { return l.entry.Percent(m.Measure, costs, event) }
}

// rowText returns a row from its flow mark on.
func (m *model) rowText(l *listing, row annotate.Row, t *theme) string {
	f := l.doc.Function
	switch row.Kind {
	case annotate.GapRow:
		return "  " + t.faint.on(string(spell.AppendGap(nil, row.Region, m.percentIn(l)(f.Sum(row.Region), m.event))))
	case annotate.SourceRow:
		return m.sourceRow(l, row.Frame, t)
	}
	i := row.First
	text := string(m.asm().Append(nil, f, i))
	if heat := t.heatOf(m.percentIn(l)(f.Stats(i).Costs, m.event)); heat != "" {
		text = heat.on(text)
	} else if f.Insts[i].Flow == disasm.Call {
		text = t.remark.on(text)
	}
	if remarks := m.remarks(l, i, t); len(remarks) > 0 {
		text += blanks(min(l.width/3, 40)-widthOf(text)) + "  " + strings.Join(remarks, "  ")
	}
	if m.RawBytes {
		text = t.faint.on(string(spell.AppendEncoding(nil, f, i))) + text
	}
	return spell.FlowMark(f, i) + " " + text
}

func (m *model) remarks(l *listing, i int, t *theme) (remarks []string) {
	f := l.doc.Function
	if m.profile.Types && l.doc.types {
		if data := spell.AppendData(nil, f, i); len(data) > 0 {
			remarks = append(remarks, t.remark.on(string(data)))
		}
	}
	if f.LikelyCause(i, m.event) {
		brief, _, _ := strings.Cut(spell.LikelyCause, ":")
		remarks = append(remarks, t.warning.on(brief))
	}
	if g := f.Graph(); g.LoopOf(i) >= 0 && g.Blocks[g.Loops[g.LoopOf(i)].Header].First == i {
		if percent := m.percentIn(l)(l.doc.loopCosts[g.LoopOf(i)], m.event); percent > 0 {
			remarks = append(remarks, t.loopInk(g.Depth(i)).on(fmt.Sprintf("loop %.1f%%", percent)))
		}
	}
	if frame := f.Frame(i); m.positions && frame != nil {
		remarks = append(remarks, t.faint.on(string(spell.AppendPosition(nil, frame, true))))
	}
	if m.ShowOrigin {
		remarks = append(remarks, t.faint.on("["+f.Backend(i)+"]"))
	}
	return remarks
}

func (t *theme) loopInk(depth int) ink { return t.loop[(depth-1)%len(t.loop)] }

func (m *model) sourceRow(l *listing, frame *annotate.Frame, t *theme) string {
	text := t.accent.on(l.foldMark(frame)) + " " + blanks(2*min(frame.Depth, deepestIndent))
	if source := sourceText(strings.TrimSpace(frame.Text)); source != "" {
		if m.LineNumbers {
			text += t.faint.on(strconv.Itoa(int(frame.Line))) + " "
		}
		text += t.source.on(source) + "  "
	}
	if spell.NeedsOrigin(l.doc.Function, frame) {
		text += t.faint.on(string(spell.AppendOrigin([]byte("// "), frame, m.FullPaths)))
	}
	return text
}

// sourceText makes a line safe, and keeps a generated one from slowing every frame.
func sourceText(line string) string {
	const longest = 1000
	return printable.String(line[:min(len(line), longest)])
}

func (l *listing) foldMark(line *annotate.Frame) string {
	switch folded, foldable := l.folds[line]; {
	case folded:
		return "▸"
	case foldable:
		return "▾"
	}
	return " "
}

// shifted scrolls text sideways.
func (l *listing) shifted(text string) string { return ansi.TruncateLeftWc(text, l.shift, "") }

// detail tells of the row under the cursor what there may be no room for in it.
func (m *model) detail(l *listing) string {
	f, t, row := l.doc.Function, &m.theme, l.row()
	i, frame := row.First, row.Frame
	var parts []string
	if row.Kind == annotate.InstRow {
		frame, parts = f.Frame(i), []string{strconv.FormatUint(uint64(f.Insts[i].Addr), 16)}
		if f.LikelyCause(i, m.event) {
			parts = append(parts, t.warning.on(spell.LikelyCause))
		}
		if branch := spell.AppendBranch(nil, f, i); len(branch) > 0 {
			parts = append(parts, t.remark.on(string(branch)))
		}
	}
	var chain []string
	for ; frame != nil; frame = frame.Caller {
		place := t.source.on(string(spell.AppendPosition(nil, frame, m.FullPaths)))
		if frame.Caller != nil {
			place = printable.String(frame.Scope.Name) + " " + place
		}
		chain = append(chain, place)
	}
	parts = append(parts, strings.Join(chain, t.faint.on(" in ")))
	if len(f.Warnings) > 0 {
		parts = slices.Insert(parts, len(parts)-1, t.warning.on("source warning (u)"))
	}
	return spread(" "+strings.Join(parts, "  "), t.faint.on(m.Measure.String()+" "), m.width)
}
