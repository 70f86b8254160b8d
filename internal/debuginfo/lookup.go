package debuginfo

import (
	"slices"
	"sync"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/mapped"
)

// lookup is the working memory of one call of Spans.
type lookup struct {
	firstError
	lines, spans []Span
	scopes       intervals[*Scope]
}

var lookups = sync.Pool{New: func() any { return new(lookup) }}

// Spans returns the source of the code in [start, end), in address order, with gaps where it is unknown. If a
// piece of the debug information is damaged or missing, the error names it and the spans are what the rest gives.
func (d *Data) Spans(start, end disasm.Addr) ([]Span, error) {
	return d.lookUp(start, end, (*lookup).addUnit)
}

// Positions is [Data.Spans] with no scopes, and reads only line tables.
func (d *Data) Positions(start, end disasm.Addr) ([]Span, error) {
	return d.lookUp(start, end, (*lookup).addLines)
}

// Scopes is [Data.Spans] with no positions, which spares running the line programs.
func (d *Data) Scopes(start, end disasm.Addr) ([]Span, error) {
	return d.lookUp(start, end, (*lookup).addScopes)
}

func (d *Data) lookUp(start, end disasm.Addr, add func(*lookup, *unit, extent)) ([]Span, error) {
	if start >= end {
		return nil, nil
	}
	l := lookups.Get().(*lookup)
	defer lookups.Put(l)
	*l = lookup{lines: l.lines[:0], spans: l.spans[:0], scopes: l.scopes}
	l.note(mapped.Guard(func() error {
		x := extent{uint64(start), uint64(end)}
		units, err := d.unitsAt(x)
		for _, in := range units {
			u, err := d.main.unit(secInfo, in.value)
			l.note(err)
			if err == nil {
				add(l, u, in.within(x))
			}
		}
		return err
	}))
	if len(l.spans) == 0 {
		return nil, l.err
	}
	return slices.Clone(l.spans), l.err
}

func (l *lookup) addLines(u *unit, x extent) {
	var err error
	l.spans, err = u.appendLines(l.spans, x)
	l.note(err)
}

func (l *lookup) addUnit(u *unit, x extent) {
	var err error
	l.lines, err = u.appendLines(l.lines[:0], x)
	l.note(err)
	l.addScopes(u, x)
}

func (l *lookup) addScopes(u *unit, x extent) {
	u, err := u.full()
	l.note(err)
	functions, err := u.functionsAt(x)
	l.note(err)
	l.scopes = l.scopes[:0]
	for _, f := range functions {
		l.scopes, err = f.value.appendScopes(l.scopes, f.within(x))
		l.note(err)
	}
	l.merge(x)
}

// merge lays the scopes over the lines. Either can have gaps.
func (l *lookup) merge(x extent) {
	lines, scopes := l.lines, l.scopes
	for at := disasm.Addr(x.start); len(lines) > 0 || len(scopes) > 0; {
		s, known := Span{Start: at, End: disasm.Addr(x.end)}, false
		if len(lines) > 0 {
			s.End = lines[0].Start
			if s.End <= at {
				s.End, s.Pos, known = lines[0].End, lines[0].Pos, true
			}
		}
		if len(scopes) > 0 {
			if in := &scopes[0]; disasm.Addr(in.start) > at {
				s.End = min(s.End, disasm.Addr(in.start))
			} else {
				s.End = min(s.End, disasm.Addr(in.end))
				s.Scope = in.value
				known = true
			}
		}
		if n := len(l.spans) - 1; n >= 0 && l.spans[n].End == at && l.spans[n].Pos == s.Pos && l.spans[n].Scope == s.Scope {
			l.spans[n].End = s.End
		} else if known {
			l.spans = append(l.spans, s)
		}
		at = s.End
		if len(lines) > 0 && lines[0].End <= at {
			lines = lines[1:]
		}
		if len(scopes) > 0 && disasm.Addr(scopes[0].end) <= at {
			scopes = scopes[1:]
		}
	}
}

// Mentions is false if no scope of the spans in [start, end) has a word in its names. It reads no line table, and is
// true if anything is damaged.
func (d *Data) Mentions(start, end disasm.Addr, word string) (found bool) {
	var faults firstError
	faults.note(mapped.Guard(func() error {
		x := extent{uint64(start), uint64(end)}
		units, err := d.unitsAt(x)
		for _, in := range units {
			u, err := d.main.unit(secInfo, in.value)
			if err != nil {
				return err
			}
			u, err = u.full()
			faults.note(err)
			functions, err := u.functionsAt(in.within(x))
			faults.note(err)
			found = found || slices.ContainsFunc(functions, func(f interval[*function]) bool { return f.value.mentions(word) })
		}
		return err
	}))
	return found || faults.err != nil
}

// Function describes the function that holds an address, or returns the zero value. It runs no line program.
func (d *Data) Function(addr disasm.Addr) (scope Scope) {
	mapped.Try(func() {
		if f := d.functionAt(addr); f != nil {
			scope, _ = f.describe() // Spans reports damage
		}
	})
	return scope
}
