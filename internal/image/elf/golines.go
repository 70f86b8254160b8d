package elf

import (
	"bytes"
	"iter"
	"math"
	"slices"
	"sort"
	"sync"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/debuginfo"
	"github.com/hotasm/hotasm/internal/image"
)

// maxInlining bounds a chain of inlined calls, which in a damaged table may be a cycle.
const maxInlining = 256

// goFunction is the decoded tables of one function.
type goFunction struct {
	*goTable
	start                    disasm.Addr
	unit                     uint32
	fileRuns, lines, inlined []run
	tree                     []byte
	outermost                *debuginfo.Scope
	scopes                   map[int32]*debuginfo.Scope
	known                    map[int32]*debuginfo.File // by index, since the shared memo is slow to ask for every span
	spans                    []debuginfo.Span
}

// goFunctions lets each function reuse the memory of another.
var goFunctions = sync.Pool{New: func() any { return new(goFunction) }}

// within yields the numbers of the functions that have code in [start, end).
func (t *goTable) within(start, end disasm.Addr) iter.Seq[int] {
	return func(yield func(int) bool) {
		first := max(0, sort.Search(t.count, func(i int) bool { return t.entry(i) > start })-1)
		for i := first; i < t.count && t.entry(i) < end; i++ {
			if t.entry(i+1) > start && !yield(i) {
				return
			}
		}
	}
}

func (t *goTable) spans(start, end disasm.Addr) (spans []debuginfo.Span) {
	fn := goFunctions.Get().(*goFunction)
	defer goFunctions.Put(fn)
	for i := range t.within(start, end) {
		var all []debuginfo.Span
		if end-start == 1 { // single addresses are asked about by the thousand, and a whole function once
			all = t.decoded.Get(i, func() []debuginfo.Span { return slices.Clone(fn.decode(t, i)) })
		} else {
			all = fn.decode(t, i)
			spans = slices.Grow(spans, len(all))
		}
		spans = image.AppendClipped(spans, all, start, end)
		if len(spans) > 0 {
			start = spans[len(spans)-1].End // in a damaged table, functions can overlap
		}
	}
	return spans
}

// describes is false for C code, which the table lacks or lists by name alone. The linker's own marks in the text have
// no lines either, and no DWARF.
func (t *goTable) describes(addr disasm.Addr) bool {
	for i := range t.within(addr, addr+1) {
		record := t.record(i)
		return t.field(record, goLineTable) != 0 || bytes.HasPrefix(tail(t.names, uint64(t.field(record, goName))), []byte("go:"))
	}
	return false
}

// mentions serves [image.Shortcuts].
func (t *goTable) mentions(start, end disasm.Addr, word []byte) bool {
	has := func(name uint32) bool { return bytes.Contains(cstring(t.names, uint64(name)), word) }
	var room [256]run
	for i := range t.within(start, end) {
		tree, runs := t.inlining(room[:0], i)
		last := int32(-1) // a call comes after the one that it lies in
		for _, r := range runs {
			last = max(last, r.value)
		}
		for index := range min(int(last)+1, len(runs)*maxInlining) {
			if call := t.inlinedCall(tree, int32(index)); call != nil && has(t.field(call, 0)) {
				return true
			}
		}
		if has(t.field(t.record(i), goName)) {
			return true
		}
	}
	return false
}

// decode returns the spans of function i, which are good until the next call.
func (fn *goFunction) decode(t *goTable, i int) []debuginfo.Span {
	record := t.record(i)
	fn.goTable = t
	fn.start = t.entry(i)
	fn.unit = t.field(record, goUnit)
	fn.scopes = map[int32]*debuginfo.Scope{}
	fn.known = map[int32]*debuginfo.File{}
	fn.fileRuns = t.appendRuns(fn.fileRuns[:0], t.field(record, goFileTable), i)
	fn.lines = t.appendRuns(fn.lines[:0], t.field(record, goLineTable), i)
	fn.tree, fn.inlined = t.inlining(fn.inlined[:0], i)
	fn.outermost = &debuginfo.Scope{Name: t.name(t.field(record, goName)), Decl: fn.pos(fn.start)}
	if !t.old {
		fn.outermost.Decl.Line = debuginfo.Line(t.field(record, goStartLine))
	}
	fn.spans = fn.appendSpans(fn.spans[:0])
	return fn.spans
}

// inlining returns the tree of the calls that were inlined into function i, and appends which of them each stretch of
// its code belongs to.
func (t *goTable) inlining(runs []run, i int) (tree []byte, _ []run) {
	const inlineIndexTable, inlineTreeData = 2, 3
	// The fixed fields end with the number of data offsets. The tables' offsets follow, and then those.
	fixed := uint64(goStartLine + 8)
	if t.old {
		fixed -= 4
	}
	record := t.record(i)
	tables := uint64(t.field(record, goTableCount))
	data := t.get(slice(record, fixed-1, 1))
	if tables > inlineIndexTable && data > inlineTreeData {
		tree = tail(t.funcData, uint64(t.field(record, fixed+4*(tables+inlineTreeData))))
	}
	if len(tree) == 0 {
		return nil, runs
	}
	return tree, t.appendRuns(runs, t.field(record, fixed+4*inlineIndexTable), i)
}

// inlinedCall returns an entry of a tree from its name on, or nil.
func (t *goTable) inlinedCall(tree []byte, index int32) []byte {
	size, nameAt := uint64(16), uint64(4)
	if t.old {
		size, nameAt = 20, 12
	}
	call := slice(tree, size*uint64(uint32(index)), size)
	if index < 0 || uint64(len(call)) < size {
		return nil
	}
	return call[nameAt:]
}

func (fn *goFunction) appendSpans(spans []debuginfo.Span) []debuginfo.Span {
	lines, files, inlined := fn.lines, fn.fileRuns, fn.inlined
	for at := fn.start; ; {
		line, file, call := advance(&lines, at), advance(&files, at), advance(&inlined, at)
		if line.value < 0 {
			return spans
		}
		end := min(line.end, file.end, call.end)
		pos := debuginfo.Pos{File: fn.file(file.value), Line: debuginfo.Line(line.value)}
		spans = append(spans, debuginfo.Span{Start: at, End: end, Pos: pos, Scope: fn.scope(call.value, pos.File, 0)})
		at = end
	}
}

// advance is [runAt] for rising addresses. It drops the runs that have been passed.
func advance(runs *[]run, addr disasm.Addr) run {
	for ; len(*runs) > 0; *runs = (*runs)[1:] {
		if r := (*runs)[0]; r.end > addr {
			return r
		}
	}
	return runAt(nil, addr)
}

// runAt returns the run that holds addr. Past the last one the value is -1.
func runAt(runs []run, addr disasm.Addr) run {
	if i := sort.Search(len(runs), func(i int) bool { return runs[i].end > addr }); i < len(runs) {
		return runs[i]
	}
	return run{math.MaxUint64, -1}
}

func (t *goTable) name(offset uint32) string { return string(cstring(t.names, uint64(offset))) }

func (fn *goFunction) pos(addr disasm.Addr) debuginfo.Pos {
	return debuginfo.Pos{File: fn.file(runAt(fn.fileRuns, addr).value), Line: debuginfo.Line(max(0, runAt(fn.lines, addr).value))}
}

// file returns the file at an index among those of the function's unit, or nil.
func (fn *goFunction) file(index int32) *debuginfo.File {
	if file := fn.known[index]; file != nil {
		return file
	}
	offset := fn.field(fn.units, 4*(uint64(fn.unit)+uint64(index)))
	if index < 0 || int(offset) >= len(fn.files) {
		return nil
	}
	fn.known[index] = fn.sourceFiles.Get(offset, func() *debuginfo.File { return &debuginfo.File{Path: string(cstring(fn.files, uint64(offset)))} })
	return fn.known[index]
}

// scope returns the inlined call at an index in the tree, given the file of some of its code. Each names an instruction
// that has the position of the call, and belongs to the caller.
func (fn *goFunction) scope(index int32, file *debuginfo.File, depth int) *debuginfo.Scope {
	const nameAt, siteAt, startLineAt = 0, 4, 8
	call := fn.inlinedCall(fn.tree, index)
	if call == nil || depth > maxInlining {
		return fn.outermost
	}
	scope := fn.scopes[index]
	if scope == nil {
		site := fn.start + disasm.Addr(fn.field(call, siteAt))
		scope = &debuginfo.Scope{
			Name: fn.name(fn.field(call, nameAt)),
			Decl: debuginfo.Pos{File: file, Line: debuginfo.Line(fn.field(call, startLineAt))},
			Call: fn.pos(site),
		}
		scope.Caller = fn.scope(runAt(fn.inlined, site).value, scope.Call.File, depth+1)
		fn.scopes[index] = scope
	}
	return scope
}
