package tui

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/printable"
	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/internal/view/spell"
)

// This file words the right-hand side of a listing's rows, which is also what a search looks through.

const deepestIndent = 8

func (m *model) asm() spell.Asm {
	return spell.Asm{Pad: true, Labels: !m.verbatim, Offsets: m.Offsets && !m.verbatim}
}

func (m *model) percentIn(l *visit) func(profile.Costs, int) float64 {
	return func(costs profile.Costs, event int) float64 { return l.entry.Percent(m.Measure, costs, event) }
}

// rowText returns a row from its flow mark on.
func (m *model) rowText(l *visit, row listing.Row, t *theme) string {
	f := l.doc.Function
	switch row.Kind {
	case listing.GapRow:
		return "  " + t.faint.on(string(spell.AppendGap(nil, row.Region, m.percentIn(l)(f.Sum(row.Region), m.event))))
	case listing.SourceRow:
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

func (m *model) remarks(l *visit, i int, t *theme) (remarks []string) {
	shown := [...]bool{
		listing.DataRemark: m.types && l.doc.types, listing.CauseRemark: true, listing.LoopRemark: true, listing.FindingRemark: true,
		listing.PositionRemark: m.positions, listing.BackendRemark: m.ShowOrigin,
	}
	var kinds []listing.RemarkKind
	for kind, is := range shown {
		if is {
			kinds = append(kinds, listing.RemarkKind(kind))
		}
	}
	for remark := range l.doc.Remarks(i, kinds...) {
		text := string(spell.AppendRemark(nil, remark, true))
		switch r := remark.(type) {
		case listing.DataUse:
			remarks = append(remarks, t.remark.on(text))
		case listing.Cause:
			if brief, _, _ := strings.Cut(text, ":"); r.Of(m.event) {
				remarks = append(remarks, t.warning.on(brief))
			}
		case *listing.Finding:
			remarks = append(remarks, t.warning.on("◆ "+spell.FindingKind(r)))
		case listing.LoopCost:
			if percent := m.percentIn(l)(profile.Costs(r), m.event); percent > 0 {
				remarks = append(remarks, t.loopInk(l.doc.Graph().Depth(i)).on(fmt.Sprintf("loop %.1f%%", percent)))
			}
		default:
			remarks = append(remarks, t.faint.on(text))
		}
	}
	return remarks
}

func (t *theme) loopInk(depth int) ink { return t.loop[(depth-1)%len(t.loop)] }

func (m *model) sourceRow(l *visit, frame *listing.Frame, t *theme) string {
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

func (l *visit) foldMark(line *listing.Frame) string {
	switch folded, foldable := l.folds[line]; {
	case folded:
		return "▸"
	case foldable:
		return "▾"
	}
	return " "
}

// shifted scrolls text sideways.
func (l *visit) shifted(text string) string { return ansi.TruncateLeftWc(text, l.shift, "") }

// detail tells of the row under the cursor what there may be no room for in it.
func (m *model) detail(l *visit) string {
	f, t, row := l.doc.Function, &m.theme, l.row()
	i, frame := row.First, row.Frame
	var parts []string
	if row.Kind == listing.InstRow {
		frame, parts = f.Frame(i), []string{strconv.FormatUint(uint64(f.Insts[i].Addr), 16)}
		for remark := range f.Remarks(i, listing.FindingRemark, listing.CauseRemark, listing.BranchRemark) {
			text := string(spell.AppendRemark(nil, remark, m.FullPaths))
			if cause, is := remark.(listing.Cause); is && cause.Of(m.event) {
				parts = append(parts, t.warning.on(text))
			} else if !is && text != "" {
				parts = append(parts, t.remark.on(text))
			}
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
