package annotate

import (
	"cmp"
	"slices"

	"github.com/hotasm/hotasm/internal/debuginfo"
)

// ChosenStacks returns the stacks whose samples were taken in [Profile.Entries].
func (p *Profile) ChosenStacks() []Stack {
	chosen := map[entryKey]bool{}
	for _, e := range p.Entries {
		for _, h := range e.hits {
			chosen[entryKey{e.Image, h.addr}] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(p.Stacks), func(s Stack) bool { return !chosen[entryKey{s.Places[0].Image, s.Places[0].Addr}] })
}

// Origin is a line of a function or of an inlined copy. All but the names may be unknown.
type Origin struct {
	Name, Linkage string
	Path          string
	Line          debuginfo.Line
	Column        uint32
	Decl          debuginfo.Line // where the function is defined
}

// Origins returns where a place comes from, the innermost copy first and the function that holds it last. There
// is nothing for a place in no known function. It is safe for concurrent use.
func (p *Profile) Origins(place Place) []Origin {
	sym, ok := place.function()
	if !ok {
		return nil
	}
	var span debuginfo.Span
	if p.Source != nil {
		if spans := p.spans(place.Image, place.Addr, place.Addr+1); len(spans) > 0 {
			span = spans[0]
		}
	}
	var origins []Origin
	for scope, pos := span.Scope, span.Pos; ; scope, pos = scope.Caller, scope.Call {
		o := Origin{Line: pos.Line, Column: pos.Column}
		if pos.File != nil {
			o.Path = pos.File.Path
		}
		if scope != nil {
			o.Decl = scope.Decl.Line
		}
		if scope == nil || scope.Caller == nil {
			o.Name = cmp.Or(p.target(place.Image, sym.Addr).Name, p.Naming.Of(place.Image, sym))
			o.Linkage = cmp.Or(sym.Name, o.Name)
			return append(origins, o)
		}
		o.Name, o.Linkage = p.scopeName(place.Image, scope), cmp.Or(scope.Linkage, scope.Name)
		origins = append(origins, o)
	}
}
