package report

import (
	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/analysis/datatype"
	"github.com/hotasm/hotasm/internal/analysis/flow"
	"github.com/hotasm/hotasm/internal/annotate"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/input"
)

// Data is what an instruction read or wrote.
type Data struct {
	// Type is "" if it is not known. Stack then marks a push, a pop or the like.
	Type        string
	Stack       bool
	FieldOffset uint64
	Field       string
	CacheLine   uint64
}

// analysis is the accesses of the function that a placer was last in.
type analysis struct {
	symbol   image.Symbol
	listing  disasm.Listing
	graph    *flow.Graph
	accesses []datatype.Access // nil if there is no code
}

// data returns what the samples of a hit at the placer's site are blamed on.
func (p *placer) data(h *hit) (data Data) {
	access := p.access(h)
	if global := h.part.global; global.Image != nil {
		if found := datatype.Global(global.Image, global.Addr); found.Type != nil {
			access = found
		}
	}
	if access.Type == nil {
		return Data{Stack: access.Miss == datatype.StackOperation}
	}
	if data.Type = access.Name(); p.keys.has(1 << TypeOff) {
		data.FieldOffset, data.Field = access.Offset, access.Field()
	}
	if p.keys.has(1 << TypeLine) {
		data.CacheLine = access.Offset / annotate.CacheLine(p.rec.Arch)
	}
	return data
}

func (p *placer) access(h *hit) datatype.Access {
	a := &p.analysis
	if p.Name == "" {
		return datatype.Access{}
	}
	if a.symbol != p.Symbol {
		a.symbol, a.accesses = p.Symbol, nil
		code, err := p.Image.Code(p.Symbol.Addr, p.Symbol.End())
		if a.listing.Reset(code); err != nil {
			p.names.Note(p.Image.Name + ": no data types: " + err.Error())
		} else if len(code.Bytes) > 0 {
			a.graph = flow.New(&a.listing, p.Image)
			a.accesses = datatype.Analyze(p.Image, &a.listing, a.graph)
		}
	}
	i, ok := a.listing.Index(p.Addr)
	if !ok {
		return datatype.Access{}
	}
	cause := p.Skid.Cause(a.graph, i, p.rec.Events[h.Event].Trigger == input.Timer, h.Exact > 0)
	return a.accesses[datatype.Fused(&a.listing, a.graph, cause)]
}

func (b *builder) dataPlace(site input.Site) annotate.Place {
	l := b.names.Data(site)
	return annotate.Place{Image: l.Image, Addr: l.Addr}
}
