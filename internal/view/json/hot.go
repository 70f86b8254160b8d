package json

import (
	"strings"

	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/internal/view/spell"
)

// This file holds what a catalog of hot parts adds to the document.

// figures is a cost, by event, with its percentage of the whole profile.
type figures struct {
	Samples []uint64  `json:"samples"`
	Percent []float64 `json:"percent"`
}

type share struct {
	Name  string `json:"name,omitempty"`
	Image string `json:"image"`
	figures
}

type overview struct {
	Binaries       []share `json:"binaries"`
	OtherBinaries  figures `json:"other_binaries"`
	Functions      []share `json:"functions"`
	OtherFunctions figures `json:"other_functions"`
}

// stretch is a loop or a gap.
type stretch struct {
	First        string `json:"first"`
	Last         string `json:"last"`
	Instructions int    `json:"instructions"`
	Depth        int    `json:"depth,omitempty"`
	figures
}

type part struct {
	Case    bool   `json:"case,omitempty"`
	Address string `json:"address"`
	File    string `json:"file,omitempty"`
	Line    int    `json:"line,omitempty"`
	Source  string `json:"source,omitempty"`
	figures
}

func (d *document) figuresOf(costs profile.Costs) figures {
	f := figures{Samples: samplesByEvent(costs, len(d.catalog.Events))}
	for event := range d.catalog.Events {
		f.Percent = append(f.Percent, rounded(d.catalog.Share(costs, event)))
	}
	return f
}

func (d *document) appendOverview(dst []byte) []byte {
	shareOf := func(s listing.Share) share {
		out := share{Image: s.Image, figures: d.figuresOf(s.Costs)}
		if s.Entry != nil {
			out.Name = s.Entry.Title()
		}
		return out
	}
	o := d.catalog.Overview
	return appendValue(dst, ",\n\"overview\":", overview{each(o.Binaries, shareOf), d.figuresOf(o.OtherBinaries), each(o.Functions, shareOf), d.figuresOf(o.OtherFunctions)})
}

// appendHotFunction appends to a function's object.
func (d *document) appendHotFunction(dst []byte, f *listing.Function) []byte {
	stretchOf := func(r listing.Region, depth int, costs profile.Costs) stretch {
		return stretch{hexAddress(f.Insts[r.First].Addr), hexAddress(f.Insts[r.End-1].Addr), r.End - r.First, depth, d.figuresOf(costs)}
	}
	loops, gaps := []stretch{}, []stretch{}
	for row := range f.HotRows() {
		switch row.Kind {
		case listing.GapRow:
			gaps = append(gaps, stretchOf(row.Region, 0, f.Sum(row.Region)))
		case listing.LoopRow:
			loop := f.Graph().Loops[row.Loop]
			loops = append(loops, stretchOf(listing.Region{First: loop.First, End: loop.End}, loop.Depth, f.LoopCosts()[row.Loop]))
		}
	}
	dst = appendValue(dst, `,"percent":`, d.figuresOf(f.Costs).Percent)
	dst = appendValue(dst, `,"loops":`, loops)
	dst = appendValue(dst, `,"gaps":`, gaps)

	var ranking []part
	for _, p := range f.Ranking() {
		out := part{Case: p.Case, Address: hexAddress(p.Addr), Line: int(p.Line), Source: strings.TrimSpace(p.Text), figures: d.figuresOf(p.Costs)}
		if p.File != nil {
			out.File = p.File.Path
		}
		ranking = append(ranking, out)
	}
	if ranking == nil {
		return dst
	}
	return appendValue(dst, `,"ranking":`, ranking)
}

// appendHotInstruction appends to an instruction's object.
func (d *document) appendHotInstruction(dst []byte, f *listing.Function, i int) []byte {
	if blamed := f.Blamed(i); blamed != nil {
		dst = d.appendSamples(dst, `,"caused":`, blamed)
	}
	for remark := range f.Remarks(i, listing.CauseRemark, listing.ConstantRemark, listing.DeadEndRemark, listing.FindingRemark) {
		switch r := remark.(type) {
		case listing.Cause:
			dst = AppendFlag(append(dst, `,"likely_cause":true`...), `,"likely_mispredicted":`, r.Branch)
		case listing.Constant:
			dst = AppendString(append(dst, `,"constant":`...), spell.AppendRemark(nil, r, false))
		case listing.DeadEnd:
			dst = AppendKnown(dst, `,"dead_end":`, r.Callee)
		case *listing.Finding:
			dst = appendValue(dst, `,"finding":`, newFinding(r, len(d.catalog.Events)))
		}
	}
	return dst
}
