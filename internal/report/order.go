package report

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"
)

func (t *Table) sort(keys []Column, limit float64) {
	slices.SortFunc(t.Rows, func(a, b *Row) int {
		if a.Time != b.Time {
			return cmp.Compare(a.Time, b.Time)
		}
		if order := a.Total.Hotter(b.Total); order != 0 {
			return order
		}
		// Of a caller and a callee that cost the same, the caller has less of its own and comes first.
		if order := b.Self.Hotter(a.Self); order != 0 {
			return order
		}
		for _, key := range keys {
			if order := compare(key, a, b); order != 0 {
				return order
			}
		}
		return cmp.Compare(a.order, b.order)
	})
	var under []*Row
	t.Rows = slices.DeleteFunc(t.Rows, func(row *Row) bool {
		for event := range t.Events {
			if t.Percent(row.Total, event) >= limit {
				return false
			}
		}
		under = append(under, row)
		return true
	})
	t.Shown = len(t.Rows)
	t.Rows = append(t.Rows, under...)
}

// compare orders rows by one key.
func compare(key Column, a, b *Row) int {
	switch key {
	case Comm:
		return cmp.Compare(a.Comm, b.Comm)
	case PID, TID:
		return cmp.Compare(a.TID, b.TID)
	case TGID:
		return cmp.Compare(a.PID, b.PID)
	case CPU:
		return cmp.Compare(a.CPU, b.CPU)
	case Time:
		return 0 // it comes before all else
	case DSO:
		return cmp.Or(cmp.Compare(a.DSO, b.DSO), cmp.Compare(a.Path, b.Path))
	case Sym, SymOff:
		return cmp.Or(cmp.Compare(a.Function, b.Function), cmp.Compare(a.Path, b.Path), cmp.Compare(a.Address, b.Address), cmp.Compare(a.Offset, b.Offset))
	case SrcLine, SrcFile:
		return compareLines(a.Place, b.Place)
	case Own:
		return a.Own.compare(&b.Own)
	case Inline:
		return cmp.Compare(a.Inline, b.Inline)
	}
	return cmp.Or(cmp.Compare(a.Type, b.Type), cmp.Compare(a.CacheLine, b.CacheLine), cmp.Compare(a.FieldOffset, b.FieldOffset), cmp.Compare(a.Field, b.Field))
}

// compareLines orders source lines as perf does, by the text name:line.
func compareLines(a, b *Place) int {
	if a.File != b.File || a.Near != b.Near {
		name := func(p *Place) string { return cmp.Or(p.Near, p.File[strings.LastIndexByte(p.File, '/')+1:]) }
		if order := strings.Compare(name(a), name(b)); order != 0 {
			return order
		}
	}
	if a.Line == b.Line {
		return strings.Compare(a.File, b.File)
	}
	var x, y [10]byte
	return bytes.Compare(strconv.AppendUint(x[:0], uint64(a.Line), 10), strconv.AppendUint(y[:0], uint64(b.Line), 10))
}
