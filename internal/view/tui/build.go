package tui

import (
	"cmp"
	"maps"
	"slices"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/view/spell"
)

// recipe is all that goes into building a function.
type recipe struct {
	entry         *listing.Entry
	inlined       *listing.InlinedFunction // whose copies in the entry are meant, or nil
	route         *route                   // to narrow it to, or nil
	syntax        disasm.Syntax
	source, types bool
	explained     bool // it has the remarks that the first screen does without
}

// document is a built function, with whatever is too slow to work out while drawing.
type document struct {
	recipe
	*listing.Function // nil if there is an err
	err               error

	hasText  bool // its own source was found
	gutter   spell.Gutter
	jumps    []int32
	indirect map[int][]listing.Destination // what ran under each indirect call
}

// builder makes one document at a time, so a function that is scrolled past in the meantime is never built.
type builder struct {
	busy  bool
	built map[recipe]*document
}

func (b *builder) receive(doc *document) {
	const keep = 64
	if b.built == nil || len(b.built) >= keep {
		b.built = map[recipe]*document{}
	}
	// A narrowed one holds a profile of its own.
	maps.DeleteFunc(b.built, func(r recipe, _ *document) bool { return r.route != nil })
	b.built[doc.recipe], b.busy = doc, false
}

// supply gives a listing the document that the switches call for, or has that built.
func (m *model) supply(l *visit) {
	want := recipe{entry: l.entry, inlined: l.inlined, syntax: m.syntax, source: m.Source || m.positions, types: m.types, explained: m.explained}
	if m.narrowed {
		want.route = l.route
	}
	if l.ready() {
		want.source, want.types = want.source || l.doc.source, want.types || l.doc.types
	}
	if l.doc != nil && l.doc.recipe == want || l.refused == want {
		return
	}
	switch doc := m.builder.built[want]; {
	case doc != nil && doc.err != nil && l.ready():
		// The binary has changed since, and what is on the screen is still what ran.
		l.refused, m.message = want, doc.err.Error()
	case doc != nil:
		l.adopt(doc)
	case !m.builder.busy:
		m.builder.busy = true
		opts := m.catalog.Options
		opts.Chain.Syntax = want.syntax
		opts.Source = nil
		if want.source {
			opts.Source = m.Finder
		}
		catalog := m.catalog.With(opts)
		inBackground(m, func() *document { return build(catalog, want) }, m.builder.receive)
	}
}

func build(p *listing.Catalog, r recipe) *document {
	const lanes = 5
	entry := r.entry
	switch {
	case r.route != nil:
		p = r.route.catalog().With(p.Options)
		entry = p.EntryAt(entry.Image, entry.Symbol.Addr)
	case r.inlined != nil:
		entry = cmp.Or(p.Copies(r.inlined, listing.Host{Entry: entry}), entry)
	}
	f, err := p.Build(entry)
	if err != nil {
		return &document{recipe: r, err: err}
	}
	// These do their work on first use.
	f.Blamed(0)
	f.LoopCosts()
	if r.types {
		f.Access(0)
	}
	indirect := map[int][]listing.Destination{}
	for i, in := range f.Insts {
		if in.Ref != disasm.NoRef {
			f.Target(i)
		}
		if !r.explained || in.Flow != disasm.Call || f.Stats(i).Under == nil {
			continue
		}
		destinations := f.Destinations(i)
		if in.Ref != disasm.Branch {
			indirect[i] = destinations
		}
	}
	hasText := slices.ContainsFunc(f.Frames, func(frame *listing.SourceFrame) bool { return frame.Caller == nil && frame.Text != "" })
	return &document{recipe: r, Function: f, hasText: hasText, gutter: spell.NewGutter(f, lanes), jumps: f.Graph().JumpsTo(), indirect: indirect}
}
