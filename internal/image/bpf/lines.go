package bpf

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/cilium/ebpf/btf"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/debuginfo"
)

// source is what a program's BTF says of its code.
type source struct {
	names map[uint32]string // of functions, by type id
	spans []debuginfo.Span  // in address order
	err   error
}

// line is a line of source, with the address of its machine code.
type line struct {
	addr disasm.Addr
	*btf.Line
}

func (p *Program) readSource(d *description, load func(id uint32) (types, error)) *source {
	if p.BTFID == 0 {
		return new(source)
	}
	spec, err := load(p.BTFID)
	if err != nil {
		return &source{err: fmt.Errorf("BTF %d, with the source of BPF program %d, %w", p.BTFID, p.ID, err)}
	}
	s := &source{names: map[uint32]string{}}
	for _, f := range p.Functions {
		if _, known := s.names[f.typeID]; !known {
			s.names[f.typeID] = spec.functionName(f.typeID)
		}
	}
	lines, err := d.lines(spec.Spec)
	if err != nil {
		s.err = fmt.Errorf("the line info of BPF program %d is damaged: %w", p.ID, err)
	}

	// Lines are in the order of the BPF code, but subprograms land anywhere in memory.
	slices.SortStableFunc(lines, func(a, b line) int { return cmp.Compare(a.addr, b.addr) })
	functions := slices.SortedFunc(slices.Values(p.Functions), func(a, b Function) int { return cmp.Compare(a.Addr, b.Addr) })
	files := map[string]*debuginfo.File{}
	for _, f := range functions {
		var scope *debuginfo.Scope
		for ; len(lines) > 0 && lines[0].addr < f.end(); lines = lines[1:] {
			l := lines[0]
			if l.addr < f.Addr {
				continue
			}
			span := debuginfo.Span{Start: l.addr, End: f.end(), Pos: position(files, l)}
			if len(lines) > 1 {
				span.End = min(span.End, lines[1].addr)
			}
			if name := s.names[f.typeID]; scope == nil && name != "" {
				scope = &debuginfo.Scope{Name: name, Decl: span.Pos}
			}
			span.Scope = scope
			if span.End > span.Start {
				s.spans = append(s.spans, span)
			}
		}
	}
	return s
}

// lines pairs two arrays, the second of which has the address for each line of the first.
func (d *description) lines(spec *btf.Spec) ([]line, error) {
	infos, err1 := d.elements(lineInfo)
	addrs, err2 := d.elements(jitedLines)
	if err := errors.Join(err1, err2); err != nil {
		return nil, err
	}
	// The library takes no longer records than today's, and sorts them by their first field, so that holds the index.
	n := min(infos.n, addrs.n)
	records := make([]byte, n*lineInfo.size)
	for i := range n {
		record := records[i*lineInfo.size:][:lineInfo.size]
		copy(record, infos.at(i))
		d.order.PutUint32(record, uint32(i))
	}
	decoded, err := btf.LoadLineInfos(bytes.NewReader(records), d.order, uint32(n), spec)
	lines := make([]line, len(decoded))
	for i, l := range decoded {
		lines[i] = line{disasm.Addr(d.order.Uint64(addrs.at(i))), l.Line}
	}
	return lines, err
}

// position returns that of a line, and adds its text to its file.
func position(files map[string]*debuginfo.File, l line) debuginfo.Pos {
	path := l.FileName()
	if path == "" {
		return debuginfo.Pos{}
	}
	if files[path] == nil {
		files[path] = &debuginfo.File{Path: path, Excerpts: map[debuginfo.Line]string{}}
	}
	pos := debuginfo.Pos{File: files[path], Line: debuginfo.Line(l.LineNumber()), Column: l.LineColumn()}
	if text := l.Line.Line(); text != "" && pos.Line != 0 {
		pos.File.Excerpts[pos.Line] = text
	}
	return pos
}

func (s *source) table() ([]debuginfo.Span, error) { return s.spans, s.err }
