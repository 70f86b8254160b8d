package text

import (
	"bytes"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/printable"
	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/internal/resolve"
	"github.com/hotasm/hotasm/internal/short"
	"github.com/hotasm/hotasm/internal/view/spell"
)

// The limits of [WriteHot], for any profile.
const (
	HotLines   = 300
	HotColumns = 160

	hotEvents       = 4
	hotNameWidth    = 72
	hotOverviewRows = 9 // besides those of binaries and functions
)

// The rows of the model must leave room for the overview.
const _ = uint(HotLines - listing.HotRows - listing.OverviewBinaries - listing.OverviewFunctions - hotOverviewRows)

// hotLayout formats a catalog from [listing.Catalog.HotParts], with its events side by side.
type hotLayout struct {
	layout
	names spell.Names
}

// WriteHot writes where the whole profile went and then its hot parts, and returns how many functions it listed.
func WriteHot(w io.Writer, c *listing.Catalog, style Style) (int, error) {
	style.Brief = true
	sampled := slices.Concat(profile.Together.Sets(c.Events, true)...)
	h := hotLayout{layout: *newLayout(style, c, sampled[:min(len(sampled), hotEvents)])}
	if len(h.events) == 0 {
		return 0, nil
	}
	var functions []*resolve.Function
	for _, share := range c.Overview.Functions {
		if share.Entry != nil {
			functions = append(functions, share.Entry.Function)
		}
	}
	for _, e := range c.Entries {
		functions = append(functions, e.Function)
	}
	h.names = spell.NewNames(functions).Within(hotNameWidth)

	if _, err := w.Write(cutLines(nil, h.appendOverview(nil, len(sampled)))); err != nil {
		return 0, err
	}
	return c.Render(w, c.Entries, func(dst []byte, f *listing.Function) []byte {
		own := hotLayout{*h.of(f), h.names}
		return cutLines(dst, own.appendFunction(nil, f))
	})
}

// cutLines appends text with no line too wide.
func cutLines(dst, text []byte) []byte {
	for line := range bytes.Lines(text) {
		trimmed := strings.TrimRight(string(line), " \n")
		dst = append(append(dst, ansi.TruncateWc(trimmed, HotColumns, "…")...), '\n')
	}
	return dst
}

func (h *hotLayout) appendOverview(dst []byte, sampledEvents int) []byte {
	var totals []string
	for _, event := range h.events {
		e := &h.catalog.Events[event]
		totals = append(totals, fmt.Sprintf("%d samples of %s", e.Total.Samples, short.Fit(printable.String(e.Name), 32)))
	}
	dst = h.paint(append(dst, strings.Join(totals, ", ")...), 0, bold)
	if more := sampledEvents - len(h.events); more > 0 {
		dst = fmt.Appendf(dst, "\n%d more events have no column; --event chooses.", more)
	}

	o := h.catalog.Overview
	dst = h.appendShareTitle(append(dst, "\n\n"...), "Binary")
	for _, share := range o.Binaries {
		dst = fmt.Appendf(h.appendShares(dst, share.Costs), "%s\n", spell.Path(share.Image, h.FullPaths))
	}
	dst = h.appendShareTitle(append(h.appendOthers(dst, o.OtherBinaries), '\n'), "Function")
	width := 0
	for _, share := range o.Functions {
		width = max(width, short.Width(h.nameOf(share.Entry)))
	}
	for _, share := range o.Functions {
		name := h.nameOf(share.Entry)
		dst = spell.AppendBlanks(append(h.appendShares(dst, share.Costs), name...), width-short.Width(name)+2)
		from := len(dst)
		dst = printable.Append(dst, filepath.Base(share.Image))
		if share.Entry != nil && share.Entry.Lack() != nil {
			dst = append(dst, ", no code"...)
		}
		dst = append(h.paint(dst, from, faint), '\n')
	}
	return h.appendOthers(dst, o.OtherFunctions)
}

func (h *hotLayout) nameOf(e *listing.Entry) string {
	switch {
	case e == nil:
		return "(no function)"
	case e.Inlined != "":
		return short.Fit(short.Alone(e.Inlined), hotNameWidth/2) + " inlined in " + h.names.Function(e.Function)
	}
	return h.names.Function(e.Function)
}

func (h *hotLayout) appendShareTitle(dst []byte, title string) []byte {
	return append(h.paint(fmt.Appendf(dst, "%s  %s", strings.Repeat("   Share", len(h.events)), title), len(dst), faint), '\n')
}

// appendShares appends a cost as percentages of the whole profile.
func (h *hotLayout) appendShares(dst []byte, costs profile.Costs) []byte {
	for _, event := range h.events {
		share := h.catalog.Share(costs, event)
		dst = h.paint(fmt.Appendf(dst, "%7.2f%%", share), len(dst), heatInk(share))
	}
	return append(dst, "  "...)
}

func (h *hotLayout) appendOthers(dst []byte, costs profile.Costs) []byte {
	if costs.Samples() == 0 {
		return dst
	}
	return append(h.appendShares(dst, costs), "(all others)\n"...)
}

// appendFunction adds no more than [listing.HotTitleRows] to the function's rows.
func (h *hotLayout) appendFunction(dst []byte, f *listing.Function) []byte {
	dst = h.appendTitle(append(dst, '\n'), f)
	dst = h.appendRanking(dst, f)
	if h.Compact {
		return h.appendHotRows(dst, f, newArrowed(&h.layout, f))
	}
	return h.appendHotRows(dst, f, addressed{&h.layout, f})
}

func (h *hotLayout) appendTitle(dst []byte, f *listing.Function) []byte {
	event := h.events[0]
	dst = h.paint(append(dst, h.nameOf(f.Entry)...), len(dst), bold)
	dst = fmt.Appendf(dst, ": %.2f%% of all", h.catalog.Share(f.Costs, event))
	if h.catalog.Children {
		dst = fmt.Appendf(dst, " and %.2f%% with its calls", h.catalog.Share(f.Total, event))
	}
	dst = fmt.Appendf(dst, ", %d samples, in %s", f.Costs.At(event).Samples, spell.Path(f.Image.Name, h.FullPaths))
	if len(f.Frames) > 0 && f.Frames[0].File != nil {
		dst = append(append(dst, ", from "...), spell.Path(f.Frames[0].File.Path, h.FullPaths)...)
	}
	return append(dst, '\n')
}

func (h *hotLayout) appendRanking(dst []byte, f *listing.Function) []byte {
	parts := f.Ranking()
	if len(parts) == 0 {
		return dst
	}
	var ranked profile.Costs
	for _, part := range parts {
		ranked.Add(part.Costs)
	}
	kind := "lines"
	if parts[0].Case {
		kind = "cases"
	}
	from := len(dst)
	dst = fmt.Appendf(spell.AppendBlanks(dst, h.width()), "  Its cost is spread out. These %d %s have %.1f%% of it.", len(parts), kind, h.percentOfFunction(f, ranked))
	dst = append(h.paint(dst, from, faint), '\n')
	for _, part := range parts {
		dst = append(h.appendFigures(dst, f.Entry, part.Costs, nil), "  "...)
		if part.File != nil {
			dst = fmt.Appendf(dst, "%s:%d ", spell.Path(part.File.Path, h.FullPaths), part.Line)
		}
		dst = h.paint(fmt.Appendf(dst, "at %x  ", part.Addr), len(dst), faint)
		dst = append(h.paint(printable.Append(dst, strings.TrimSpace(part.Text)), len(dst), cyan), '\n')
	}
	return dst
}

func (h *hotLayout) percentOfFunction(f *listing.Function, costs profile.Costs) float64 {
	return profile.Measure{}.Of(costs.At(h.events[0]), f.Costs.At(h.events[0]))
}

func (h *hotLayout) appendHotRows(dst []byte, f *listing.Function, m margins) []byte {
	for row := range f.HotRows() {
		i := row.First
		switch row.Kind {
		case listing.InstRow:
			dst = h.appendInstruction(m.appendBeside(dst, i), f, i)
		case listing.GapRow:
			dst = h.appendGap(m.appendAbove(dst, i), f, row.Region)
		case listing.SourceRow:
			if h.Source {
				dst = h.appendSource(m.appendAbove(dst, i), f, row.Frame, 0, true)
			}
		case listing.LoopRow:
			dst = h.appendLoop(m.appendAbove(dst, i), f, row.Loop)
		case listing.FindingRow:
			dst = h.appendFindingRows(dst, m.appendAbove(nil, min(i+1, len(f.Insts)-1)), f.Finding(i))
		}
	}
	return dst
}

// appendFindingRows wraps a finding between words. Its last row takes all that is left, and is cut like any other.
func (h *hotLayout) appendFindingRows(dst, margin []byte, finding *listing.Finding) []byte {
	const indent = "  "
	text := string(spell.AppendRemark(nil, finding, h.FullPaths))
	room := HotColumns - ansi.StringWidthWc(string(margin))
	for rows := listing.HotFindingRows; text != ""; rows-- {
		row := text
		if rows > 1 && short.Width(text) > room {
			row = ansi.TruncateWc(text, room+1, "")
			row = row[:max(strings.LastIndexByte(row, ' '), 0)]
		}
		dst = append(dst, margin...)
		dst = append(h.paint(append(dst, row...), len(dst), yellow), '\n')
		text = strings.Replace(text[len(row):], " ", indent, 1)
	}
	return dst
}

func (h *hotLayout) appendLoop(dst []byte, f *listing.Function, id int) []byte {
	loop, costs, from := f.Graph().Loops[id], f.LoopCosts()[id], len(dst)
	dst = fmt.Appendf(dst, "loop from %x to %x: %.1f%% of the function, %.1f%% of all",
		f.Insts[loop.First].Addr, f.Insts[loop.End-1].Addr, h.percentOfFunction(f, costs), h.catalog.Share(costs, h.events[0]))
	return append(h.paint(dst, from, bold), '\n')
}
