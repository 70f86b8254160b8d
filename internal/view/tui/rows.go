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
	"github.com/hotasm/hotasm/internal/short"
	"github.com/hotasm/hotasm/internal/view/spell"
)

// This file words the right-hand side of a listing's rows, which is also what a search looks through.

const deepestIndent = 8

func (m *model) asm() spell.Asm {
	return spell.Asm{Pad: true, Labels: !m.verbatim, Offsets: m.Offsets && !m.verbatim, Short: m.shortNames(), Constants: !m.verbatim}
}

// shortNames returns nil for the disassembler's form, which has whole names.
func (m *model) shortNames() *spell.Names {
	if m.verbatim {
		return nil
	}
	return &m.names
}

func (m *model) percentUnder(l *visit) func(profile.Costs, int) float64 {
	return func(costs profile.Costs, event int) float64 { return l.doc.PercentUnder(m.Measure, costs, event) }
}

func (m *model) percentIn(l *visit) func(profile.Costs, int) float64 {
	return func(costs profile.Costs, event int) float64 { return l.doc.Percent(m.Measure, costs, event) }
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
		text += blanks(min(l.width/3, 40)-short.Width(text)) + "  " + strings.Join(remarks, "  ")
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
		listing.ConstantRemark: true, listing.DeadEndRemark: true,
	}
	var kinds []listing.RemarkKind
	for kind, is := range shown {
		if is {
			kinds = append(kinds, listing.RemarkKind(kind))
		}
	}
	if destinations := l.doc.indirect[i]; destinations != nil {
		remarks = append(remarks, t.remark.on(m.destinationsText(destinations)))
	}
	for remark := range l.doc.Remarks(i, kinds...) {
		text := string(spell.AppendRemark(nil, remark, true))
		switch r := remark.(type) {
		case listing.DataUse:
			remarks = append(remarks, t.remark.on(text))
		case listing.Constant:
			remarks = append(remarks, t.source.on("# "+text))
		case listing.Cause:
			if brief, _, _ := strings.Cut(text, ":"); r.Of(m.event) {
				remarks = append(remarks, t.warning.on(brief))
			}
		case *listing.Finding:
			remarks = slices.Insert(remarks, 0, t.warning.on("◆ "+spell.FindingKind(r)))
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

// destinationsText gives the shares of the first few functions that ran under a call.
func (m *model) destinationsText(destinations []listing.Destination) string {
	const most, nameWidth = 3, 40
	var parts []string
	for _, d := range destinations[:min(len(destinations), most)] {
		parts = append(parts, fmt.Sprintf("%.0f%% %s", m.shareOfCall(destinations, d.Costs, m.event), short.Fit(m.destinationName(d), nameWidth)))
	}
	if more := len(destinations) - most; more > 0 {
		parts = append(parts, fmt.Sprint(more, " more"))
	}
	return "→ " + strings.Join(parts, ", ")
}

func (m *model) frameName(l *visit, frame *listing.SourceFrame) string {
	return m.names.Of(l.doc.FrameName(frame))
}

// runText stands for a run of library frames.
func (m *model) runText(l *visit, run *listing.SourceFrame) string {
	return "⋯ " + m.frameName(l, run)
}

func (t *theme) loopInk(depth int) ink { return t.loop[(depth-1)%len(t.loop)] }

func (m *model) sourceRow(l *visit, frame *listing.SourceFrame, t *theme) string {
	text := t.accent.on(l.foldMark(frame)) + " " + blanks(2*min(l.folds.Depth(frame), deepestIndent))
	if frame.Library {
		return text + t.library.on(m.runText(l, frame))
	}
	if source := sourceText(strings.TrimSpace(frame.Text)); source != "" {
		if m.LineNumbers {
			text += t.faint.on(strconv.Itoa(int(frame.Line))) + " "
		}
		text += t.source.on(source) + "  "
	}
	if percent := m.percentUnder(l)(frame.Under, m.event); m.showsCalls() && t.heatOf(percent) != "" {
		text += t.heatOf(percent).on(fmt.Sprintf("calls %.1f%%", percent)) + "  "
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

func (l *visit) foldMark(line *listing.SourceFrame) string {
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
	lead, remarks := " ", ""
	if len(f.Warnings) > 0 {
		remarks = "  " + t.warning.on("source warning (u)")
	}
	if row.Kind == listing.InstRow {
		frame = f.Frame(i)
		lead += strconv.FormatUint(uint64(f.Insts[i].Addr), 16) + "  "
		for remark := range f.Remarks(i, listing.FindingRemark, listing.CauseRemark, listing.BranchRemark) {
			text := string(spell.AppendRemark(nil, remark, m.FullPaths))
			if cause, is := remark.(listing.Cause); is && cause.Of(m.event) {
				remarks += "  " + t.warning.on(text)
			} else if !is && text != "" {
				remarks += "  " + t.remark.on(text)
			}
		}
	}
	// The measure gives way to the remarks, and then so do the outer calls.
	chain, joint := m.inlineChain(l, frame), t.faint.on(" in ")
	line, measure := lead+strings.Join(chain, joint)+remarks, t.faint.on(m.Measure.String()+" ")
	switch {
	case remarks == "" || short.Width(line+measure) < m.width:
		return spread(line, measure, m.width)
	case short.Width(line) > m.width && len(chain) > 1:
		line = lead + chain[0] + joint + "…" + remarks
	}
	return fit(line, m.width)
}

// inlineChain words a frame, which may be nil, and those that it was inlined into, but for folded library code.
func (m *model) inlineChain(l *visit, frame *listing.SourceFrame) (chain []string) {
	if own := frame.OwnLine(); own != nil && l.folds.Shown(frame).Library {
		frame = own
	}
	for ; frame != nil; frame = frame.Caller {
		place := m.theme.source.on(string(spell.AppendPosition(nil, frame, m.FullPaths)))
		if frame.Caller != nil {
			place = short.Alone(frame.Scope.Name) + " " + place
		}
		chain = append(chain, place)
	}
	return chain
}
