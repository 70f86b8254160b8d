package resolve

import (
	"slices"
	"strings"
	"sync/atomic"

	"github.com/hotasm/hotasm/internal/debuginfo"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/parallel"
)

// reach says how widely a [Pattern] is taken. Each takes in those before it, and is for when they find nothing.
type reach uint8

const (
	symbols   reach = iota
	copies          // code that debug information gives the name: inlined copies, and clones such as f.part.0
	lastParts       // and such code whose path only ends in it, as Arena::malloc does in malloc
)

// WithCopies returns the patterns, made to hold inlined copies even of a function that has a symbol.
func (ps Patterns) WithCopies() Patterns {
	wide := slices.Clone(ps)
	for i := range wide {
		wide[i].reach = max(wide[i].reach, copies)
	}
	return wide
}

// Fit returns the patterns, each after [Pattern.Fit].
func (ps Patterns) Fit(functions []*Function) Patterns {
	fitted := make(Patterns, len(ps))
	for i, p := range ps {
		fitted[i] = p.Fit(functions)
	}
	return fitted
}

// Fit returns the pattern, taken no more widely than it must be to find code in some functions.
func (p Pattern) Fit(functions []*Function) Pattern {
	for wider := p; wider.reach <= lastParts; wider.reach++ {
		if wider.finds(functions) {
			return wider
		}
	}
	return p
}

func (p Pattern) finds(functions []*Function) bool {
	if slices.ContainsFunc(functions, p.Names) {
		return true
	}
	var found atomic.Bool
	parallel.Each(len(functions), func(i int) {
		if !found.Load() && p.holdsPartOf(functions[i]) {
			found.Store(true)
		}
	})
	return found.Load()
}

// Wide reports whether the patterns can hold a part of a function and not the rest.
func (ps Patterns) Wide() bool {
	return slices.ContainsFunc(ps, func(p Pattern) bool { return p.reach > symbols })
}

// Hold reports whether a location is in code of one of the names.
func (ps Patterns) Hold(l *Location) bool {
	return l.Function != nil && slices.ContainsFunc(ps, func(p Pattern) bool {
		return p.Names(l.Function) || p.reach > symbols && p.holdsScope(l.Image.ScopeAt(l.Addr))
	})
}

// HoldHost is [Patterns.Hold] without inlined copies.
func (ps Patterns) HoldHost(l *Location) bool {
	return l.Function != nil && slices.ContainsFunc(ps, func(p Pattern) bool {
		return p.Names(l.Function) || p.reach > symbols && p.NamesHost(l.Image.ScopeAt(l.Addr))
	})
}

// HoldPartOf reports whether it takes debug information to tell where in a function [Patterns.Hold] is true.
func (ps Patterns) HoldPartOf(f *Function) bool {
	return slices.ContainsFunc(ps, func(p Pattern) bool { return p.holdsPartOf(f) })
}

func (p Pattern) holdsPartOf(f *Function) bool {
	if p.reach == symbols || p.Names(f) || !p.MayNameScopeOf(f) {
		return false
	}
	spans, _ := f.Image.Scopes(f.Symbol.Addr, f.Symbol.End()) // damage is reported with the lines
	return slices.ContainsFunc(spans, func(span debuginfo.Span) bool { return p.holdsScope(span.Scope) })
}

// holdsScope reports whether the pattern names a scope, or one that it was inlined into.
func (p Pattern) holdsScope(scope *debuginfo.Scope) bool {
	for ; scope != nil; scope = scope.Caller {
		if p.NamesScope(scope) {
			return true
		}
	}
	return false
}

// NamesHost is [Pattern.NamesScope] for the function whose code holds a scope.
func (p Pattern) NamesHost(scope *debuginfo.Scope) bool {
	for scope != nil && scope.Caller != nil {
		scope = scope.Caller
	}
	return p.NamesScope(scope)
}

// NamesScope reports whether the pattern is the name of a function, or of an inlined copy, in debug information.
func (p Pattern) NamesScope(scope *debuginfo.Scope) bool {
	if scope == nil {
		return false
	}
	return p.namesSymbol(scope.Linkage) || p.namesSymbol(scope.Name) && (p.reach == lastParts || !hasPath(scope.Linkage))
}

func hasPath(symbol string) bool { return strings.ContainsAny(plain(image.Demangle(symbol)), ":.") }

// MayNameScopeOf is false if [Pattern.NamesScope] holds for none of a function's scopes.
func (p Pattern) MayNameScopeOf(f *Function) bool {
	return p.word == "" || f.Image.Mentions(f.Symbol, p.word)
}
