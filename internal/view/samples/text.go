// Package samples lays out the samples that package script lists: as perf script does, or as JSON.
package samples

import (
	"fmt"

	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/printable"
	"github.com/hotasm/hotasm/internal/script"
	"github.com/hotasm/hotasm/internal/view/spell"
)

// Style adjusts the text.
type Style struct {
	Nanoseconds bool
	FullPaths   bool // of source files
	KernelPath  bool // name the kernel by the file that its code came from
}

// Text is perf's layout.
type Text struct {
	Style
	events  []string // each event's column
	threads [64]thread
}

// thread keeps the columns before the time, which seldom change.
type thread struct {
	threadKey
	text []byte
}

type threadKey struct {
	comm          string
	pid, tid, cpu int32
	fields        script.Fields
}

// NewText returns the layout for a recording's events.
func NewText(events []input.Event, style Style) *Text {
	t, width := &Text{Style: style}, 0
	for _, e := range events {
		width = max(width, len(e.Name))
	}
	for _, e := range events {
		t.events = append(t.events, fmt.Sprintf("%*s: ", width, printable.String(e.Name)))
	}
	return t
}

// Append implements [script.View].
func (t *Text) Append(dst []byte, s *script.Sample) []byte {
	f := s.Fields
	dst = append(dst, t.threadColumns(s)...)
	if f.Has(script.Time) {
		dst = append(appendSeconds(dst, s.Time, 5, t.Nanoseconds), ": "...)
	}
	if f.Has(script.Period) {
		dst = append(appendRight(dst, s.Period, 10), ' ')
	}
	if f.Has(script.Event) {
		dst = append(dst, t.events[s.Event]...)
	}
	if f.Has(script.Addr) {
		dst = spell.AppendWideHex(dst, s.Data.Address, false)
		if s.Data.Spot != nil {
			dst = append(dst, s.Data.Words[0]...)
		}
	}
	if f.Has(script.Weight) {
		dst = appendRight(dst, s.Weight, 16)
	}
	if f.Has(script.Chain) {
		dst = append(dst, '\n')
		for _, frame := range s.Chain {
			for _, word := range frame.Words {
				dst = append(spell.AppendWideHex(append(dst, '\t'), frame.Address, false), word...)
			}
		}
	} else if f.Has(script.IP) {
		dst = append(spell.AppendWideHex(append(dst, ' '), s.At.Address, false), s.At.Words[placeWord]...)
	}
	dst = append(appendBranches(dst, s), s.At.Words[insnWord]...)
	dst = append(appendBlocks(dst, s), '\n')
	if s.NewLine {
		dst = append(dst, s.At.Words[sourceWord]...)
	}
	return dst
}

func (t *Text) threadColumns(s *script.Sample) []byte {
	f, key := s.Fields, threadKey{s.Comm, s.PID, s.TID, s.CPU, s.Fields}
	known := &t.threads[uint32(s.TID+7*s.CPU+13*int32(s.Event))%uint32(len(t.threads))]
	if known.threadKey == key {
		return known.text
	}
	text := known.text[:0]
	if f.Has(script.Comm) {
		comm := printable.String(s.Comm)
		if !f.Has(script.Chain) {
			text = spell.AppendBlanks(text, 16-len(comm))
		}
		text = append(append(text, comm...), ' ')
	}
	switch f & (script.PID | script.TID) {
	case script.PID | script.TID:
		text = fmt.Appendf(text, "%7d/%-7d ", s.PID, s.TID)
	case script.PID:
		text = fmt.Appendf(text, "%7d ", s.PID)
	case script.TID:
		text = fmt.Appendf(text, "%7d ", s.TID)
	}
	if f.Has(script.CPU) {
		text = fmt.Appendf(text, "[%03d] ", s.CPU)
	}
	*known = thread{key, text}
	return text
}
