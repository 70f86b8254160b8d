package image

import (
	"fmt"
	"sort"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/debuginfo"
)

// Shifted is the [Layout] that adds its value to every offset. Shifted(0) is for offsets that are addresses.
type Shifted disasm.Addr

// Address implements [Layout].
func (s Shifted) Address(off Offset) (disasm.Addr, bool) {
	return disasm.Addr(s) + disasm.Addr(off), true
}

// NoText is the [Text] of an image whose code cannot be had.
type NoText struct {
	Reason error // the cause and the remedy
}

// Code implements [Text].
func (n NoText) Code(_, _ disasm.Addr) (disasm.Code, error) { return disasm.Code{}, n.Reason }

// Memory is the [Text] of one stretch of code that is on the heap. Its results share its bytes.
type Memory disasm.Code

// Code implements [Text].
func (m Memory) Code(start, end disasm.Addr) (disasm.Code, error) {
	size := disasm.Addr(len(m.Bytes))
	if start-m.Addr >= size || end < start {
		return disasm.Code{}, fmt.Errorf("no code was recorded at %#x", uint64(start))
	}
	to := min(end-m.Addr, size)
	return disasm.Code{Arch: m.Arch, Addr: start, Bytes: m.Bytes[start-m.Addr : to : to], Marks: m.Marks}, nil
}

// NoDebug is the [Debug] of an image that has no debug information.
type NoDebug struct{}

// Spans implements [Debug].
func (NoDebug) Spans(_, _ disasm.Addr) ([]debuginfo.Span, error) { return nil, nil }

// DWARF implements [Debug].
func (NoDebug) DWARF() *debuginfo.Data { return nil }

// Source implements [Debug].
func (NoDebug) Source(*debuginfo.File, bool) string { return "" }

// Lines is the [Debug] of code that has only a table of lines.
type Lines struct {
	NoDebug
	// Table returns all the spans, in address order and without overlaps. It is called for every look-up.
	Table func() ([]debuginfo.Span, error)
}

// Spans implements [Debug].
func (l Lines) Spans(start, end disasm.Addr) ([]debuginfo.Span, error) {
	all, err := l.Table()
	return AppendClipped(nil, all, start, end), err
}

// AppendClipped appends the parts of some spans, which are in address order, that lie in [start, end).
func AppendClipped(spans, all []debuginfo.Span, start, end disasm.Addr) []debuginfo.Span {
	first := sort.Search(len(all), func(i int) bool { return all[i].End > start })
	for _, span := range all[first:] {
		span.Start, span.End = max(span.Start, start), min(span.End, end)
		if span.Start >= span.End {
			break
		}
		spans = append(spans, span)
	}
	return spans
}
