package tui

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/annotate"
	"github.com/hotasm/hotasm/internal/view/spell"
)

// recipe is all that goes into building a function.
type recipe struct {
	entry         *annotate.Entry
	syntax        disasm.Syntax
	source, types bool
}

// document is a built function, with whatever is too slow to work out while drawing.
type document struct {
	recipe
	*annotate.Function // nil if there is an err
	err                error

	hasText   bool // its own source was found
	gutter    spell.Gutter
	jumps     []int32
	loopCosts []annotate.Costs
}

// builder makes one document at a time. A function that is scrolled past in the meantime is never built, and the
// profile's options, which only building reads, need no lock.
type builder struct {
	busy  bool
	built map[recipe]*document
}

func (b *builder) receive(doc *document) {
	const keep = 64
	if b.built == nil || len(b.built) >= keep {
		b.built = map[recipe]*document{}
	}
	b.built[doc.recipe], b.busy = doc, false
}

// supply gives a listing the document that the switches call for, or has that built.
func (m *model) supply(l *listing) {
	want := recipe{l.entry, m.syntax, m.Source || m.positions, m.profile.Types}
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
		p, finder := m.profile, m.Finder
		m.start(func() tea.Msg {
			if p.Chain.Syntax, p.Source = want.syntax, nil; want.source {
				p.Source = finder
			}
			return build(p, want)
		})
	}
}

func build(p *annotate.Profile, r recipe) *document {
	const lanes = 5
	f, err := p.Function(r.entry)
	if err != nil {
		return &document{recipe: r, err: err}
	}
	// These do their work on first use.
	if f.Blamed(0); r.types {
		f.Access(0)
	}
	for i := range f.Insts {
		if f.Insts[i].Ref != disasm.NoRef {
			f.Target(i)
		}
	}
	hasText := slices.ContainsFunc(f.Frames, func(frame *annotate.Frame) bool { return frame.Caller == nil && frame.Text != "" })
	return &document{recipe: r, Function: f, hasText: hasText, gutter: spell.NewGutter(f, lanes), jumps: f.Graph().JumpsTo(), loopCosts: f.LoopCosts()}
}
