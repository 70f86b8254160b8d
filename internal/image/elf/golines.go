package elf

import (
	"math"
	"sort"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/debuginfo"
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
}

func (t *goTable) spans(start, end disasm.Addr) (spans []debuginfo.Span) {
	first := max(0, sort.Search(t.count, func(i int) bool { return t.entry(i) > start })-1)
	for i, at := first, start; i < t.count && t.entry(i) < end; i++ {
		if t.entry(i+1) <= at {
			continue
		}
		fn := t.function(i)
		for at = max(at, fn.start); at < end; {
			line, inlined := runAt(fn.lines, at), runAt(fn.inlined, at)
			if line.value < 0 {
				break
			}
			next := min(end, line.end, inlined.end, runAt(fn.fileRuns, at).end)
			spans = append(spans, debuginfo.Span{Start: at, End: next, Pos: fn.pos(at), Scope: fn.scope(inlined.value, 0)})
			at = next
		}
	}
	return spans
}

func (t *goTable) function(i int) *goFunction {
	const inlineIndexTable, inlineTreeData = 2, 3
	record := t.record(i)
	fn := &goFunction{goTable: t, start: t.entry(i), unit: t.field(record, goUnit), scopes: map[int32]*debuginfo.Scope{}}
	fn.fileRuns = t.appendRuns(nil, t.field(record, goFileTable), i)
	fn.lines = t.appendRuns(nil, t.field(record, goLineTable), i)
	fn.outermost = &debuginfo.Scope{Name: t.name(t.field(record, goName)), Decl: fn.pos(fn.start)}

	// The fixed fields end with the number of data offsets. The tables' offsets follow, and then those.
	fixed := uint64(goStartLine + 4)
	if !t.old {
		fixed += 4
		fn.outermost.Decl.Line = debuginfo.Line(t.field(record, goStartLine))
	}
	tables, data := uint64(t.field(record, goTableCount)), t.get(slice(record, fixed-1, 1))
	if tables > inlineIndexTable && data > inlineTreeData {
		fn.tree = tail(t.funcData, uint64(t.field(record, fixed+4*(tables+inlineTreeData))))
	}
	if len(fn.tree) > 0 {
		fn.inlined = t.appendRuns(nil, t.field(record, fixed+4*inlineIndexTable), i)
	}
	return fn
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
	pos := debuginfo.Pos{Line: debuginfo.Line(max(0, runAt(fn.lines, addr).value))}
	if index := runAt(fn.fileRuns, addr).value; index >= 0 {
		pos.File = fn.sourceFile(fn.field(fn.units, 4*(uint64(fn.unit)+uint64(index))))
	}
	return pos
}

func (t *goTable) sourceFile(offset uint32) *debuginfo.File {
	if int(offset) >= len(t.files) {
		return nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	file := t.sourceFiles[offset]
	if file == nil {
		if t.sourceFiles == nil {
			t.sourceFiles = map[uint32]*debuginfo.File{}
		}
		file = &debuginfo.File{Path: string(cstring(t.files, uint64(offset)))}
		t.sourceFiles[offset] = file
	}
	return file
}

// scope returns the inlined call at an index in the tree. Each names an instruction that has the position of
// the call, and belongs to the caller.
func (fn *goFunction) scope(index int32, depth int) *debuginfo.Scope {
	size, nameAt := uint64(16), uint64(4)
	if fn.old {
		size, nameAt = 20, 12
	}
	call := slice(fn.tree, size*uint64(uint32(index)), size)
	if index < 0 || uint64(len(call)) < size || depth > maxInlining {
		return fn.outermost
	}
	scope := fn.scopes[index]
	if scope == nil {
		site := fn.start + disasm.Addr(fn.field(call, nameAt+4))
		scope = &debuginfo.Scope{
			Name:   fn.name(fn.field(call, nameAt)),
			Decl:   debuginfo.Pos{Line: debuginfo.Line(fn.field(call, nameAt+8))},
			Caller: fn.scope(runAt(fn.inlined, site).value, depth+1),
			Call:   fn.pos(site),
		}
		fn.scopes[index] = scope
	}
	return scope
}
