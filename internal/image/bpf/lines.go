package bpf

import (
	"cmp"
	"fmt"
	"slices"
	"sort"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/debuginfo"
	"github.com/hotasm/hotasm/internal/image"
)

const columnBits = 10

// source is what a program's BTF says of its code. It implements [image.Debug].
type source struct {
	image.NoDebug
	names map[uint32]string // of functions, by type id
	spans []debuginfo.Span  // in address order
	err   error
}

func (p *Program) readSource(data []byte) *source {
	if p.BTFID == 0 {
		return new(source)
	}
	if data == nil {
		return &source{err: fmt.Errorf("BTF %d, with the source of BPF program %d, was not saved", p.BTFID, p.ID)}
	}
	b, err := parseBTF(data, p.order)
	if err != nil {
		return &source{err: fmt.Errorf("BTF %d, with the source of BPF program %d, is damaged: %w", p.BTFID, p.ID, err)}
	}
	s := &source{names: b.functionNames()}

	// Lines are in the order of the BPF code, but subprograms land anywhere in memory.
	slices.SortStableFunc(p.lines, func(a, b line) int { return cmp.Compare(a.addr, b.addr) })
	functions := slices.SortedFunc(slices.Values(p.Functions), func(a, b Function) int { return cmp.Compare(a.Addr, b.Addr) })
	files := map[uint32]*debuginfo.File{}
	lines := p.lines
	for _, f := range functions {
		var scope *debuginfo.Scope
		for ; len(lines) > 0 && lines[0].addr < f.end(); lines = lines[1:] {
			l := lines[0]
			if l.addr < f.Addr {
				continue
			}
			span := debuginfo.Span{Start: l.addr, End: f.end(), Pos: position(b, files, l)}
			if len(lines) > 1 {
				span.End = min(span.End, lines[1].addr)
			}
			if name := s.names[f.typeID]; scope == nil && name != "" {
				scope = &debuginfo.Scope{Name: name, Decl: span.Pos}
			}
			if span.Scope = scope; span.End > span.Start {
				s.spans = append(s.spans, span)
			}
		}
	}
	return s
}

// position decodes a line, and adds its text to its file.
func position(b *btf, files map[uint32]*debuginfo.File, l line) debuginfo.Pos {
	file := files[l.file]
	if file == nil {
		file = &debuginfo.File{Path: b.string(l.file), Excerpts: map[debuginfo.Line]string{}}
		files[l.file] = file
	}
	if file.Path == "" {
		return debuginfo.Pos{}
	}
	pos := debuginfo.Pos{File: file, Line: debuginfo.Line(l.position >> columnBits), Column: l.position & (1<<columnBits - 1)}
	if text := b.string(l.text); text != "" && pos.Line != 0 {
		file.Excerpts[pos.Line] = text
	}
	return pos
}

// Spans implements [image.Debug].
func (s *source) Spans(start, end disasm.Addr) ([]debuginfo.Span, error) {
	var spans []debuginfo.Span
	first := sort.Search(len(s.spans), func(i int) bool { return s.spans[i].End > start })
	for _, span := range s.spans[first:] {
		if span.Start >= end {
			break
		}
		span.Start, span.End = max(span.Start, start), min(span.End, end)
		spans = append(spans, span)
	}
	return spans, s.err
}
