package datatype

import (
	"debug/elf"
	"slices"
	"sync"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/analysis/flow"
	"github.com/hotasm/hotasm/internal/debuginfo"
	"github.com/hotasm/hotasm/internal/image"
)

// analysis is the work on one function. Its memory is reused for the next.
type analysis struct {
	*convention
	image   *image.Image
	listing *disasm.Listing
	graph   *flow.Graph
	data    *debuginfo.Data
	locals  debuginfo.Locals
	// described is set if the debug information has the function.
	described bool
	accesses  []Access
	numbers   map[Access]int32

	steps     []step
	variables []variable
	ranked    []int64 // indexes in variables, each under high bits that sort the most trusted first
	instAt    []int32 // by offset in the code: the first instruction that starts there or later
	pages     [][]int32
	seeds     []seed
	globals   map[debuginfo.Static]*debuginfo.Global

	now    state
	blocks []block
	cells  []value
	lowest int // no block before this one is pending
	round  int32
	toc    value
	fuel   int
}

var analyses = sync.Pool{New: func() any {
	return &analysis{globals: map[debuginfo.Static]*debuginfo.Global{}, numbers: map[Access]int32{}}
}}

// step is an instruction, ready to be run.
type step struct {
	disasm.Effects
	stale disasm.RegSet // the registers to reconcile with their variables first
	seeds int32

	callee   debuginfo.Callee
	resolved bool // whether callee has been looked up
	// typed has the pointer through which the last run found a type, and the word that it read.
	typed answer
}

// answer is what a search of a type last gave for a pointer. Most are asked again, as each run of a block repeats the last.
type answer struct{ to, is value }

func (a *answer) holdsFor(v value) bool { return v.kind == pointer && v == a.to }

type block struct {
	state         // at its start
	round   int32 // in which it was reached, or zero
	pending bool
}

// maxVisits bounds how often the average instruction is run. Real code settles in two or three.
const maxVisits = 256

func resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

func (a *analysis) reset(img *image.Image, l *disasm.Listing, g *flow.Graph, conv *convention) {
	a.convention = conv
	a.image, a.data = img, img.DWARF()
	a.listing, a.graph = l, g
	a.described = a.data != nil && a.locals.Read(a.data, l.Addr, l.Addr+disasm.Addr(len(l.Bytes)))
	clear(a.globals)
	a.steps = resize(a.steps, len(l.Insts))
	a.accesses = resize(a.accesses, len(l.Insts))
	var written disasm.RegSet
	for i := range a.steps {
		e, _ := l.Effects(i)
		a.steps[i] = step{Effects: e, stale: written}
		written = e.Writes
		if l.Insts[i].Flow == disasm.Call {
			written = ^disasm.RegSet(0)
		}
		a.accesses[i] = conv.classify(&l.Insts[i], &e)
	}
	for _, b := range g.Blocks {
		a.steps[b.First].stale = ^disasm.RegSet(0)
	}
}

// solve runs the blocks until what is known at the start of each no longer changes. The last run of an instruction
// leaves its result.
func (a *analysis) solve() {
	n := len(a.graph.Blocks)
	a.blocks = resize(a.blocks, n)
	a.cells = resize(a.cells, (n+1)*a.registers)
	for b := range a.blocks {
		a.blocks[b] = block{state: state{regs: a.cells[b*a.registers:][:a.registers], slots: a.blocks[b].slots}}
	}
	a.now.regs = a.cells[n*a.registers:]
	a.round = 1
	a.lowest = 0
	a.toc = value{}
	a.fuel = maxVisits * len(a.steps)

	a.forget(0)
	if a.locals.Entry == a.listing.Addr {
		a.now.regs[a.sp] = value{kind: stack, off: a.entrySP}
		if a.machine == elf.EM_PPC64 && a.steps[0].Dst == ppcTOC {
			a.now.regs[ppcEntry] = value{kind: address, off: int64(a.listing.Addr)}
		}
	}
	a.flowInto(0)
	a.drain()
	// First the blocks that nothing leads to, then any loops among those that are left.
	for _, anyBlock := range [...]bool{false, true} {
		for b := range n {
			if a.blocks[b].round == 0 && !a.isPadding(a.graph.Blocks[b].First, a.graph.Blocks[b].End) && (anyBlock || a.isEntered(b)) {
				a.adopt(b)
			}
		}
	}
	if a.fuel < 0 {
		for i, old := range a.accesses {
			if old.Mode != 0 && old.Miss != StackOperation {
				a.accesses[i] = Access{Mode: old.Mode, Width: old.Width, Miss: NoVariable}
			}
		}
	}
}

// forget leaves only what holds anywhere in the function.
func (a *analysis) forget(i int) {
	clear(a.now.regs)
	a.now.slots = a.now.slots[:0]
	if base := a.locals.FrameBase; int(base) < a.registers && (i > 0 || a.locals.Entry != a.listing.Addr) {
		a.now.regs[base] = value{kind: stack, detail: detail{origin: frameOrigin}}
	}
	a.now.regs[a.sp] = newStack(i)
	if a.machine == elf.EM_PPC64 {
		a.now.regs[ppcTOC] = a.toc
		if !a.image.Kernel {
			a.now.regs[ppcThread] = value{kind: thread}
		}
	}
}

const frameOrigin = 1

// newStack returns a stack pointer that is an unknown distance from those before instruction i.
func newStack(i int) value {
	return value{kind: stack, detail: detail{origin: uint8(frameOrigin + 1 + i%251)}}
}

// adopt starts a block that no edge reaches. It is a landing pad or the way back from a cold part, whose ignorance
// is not allowed to spoil the rest of the function.
func (a *analysis) adopt(b int) {
	a.round++
	a.forget(a.graph.Blocks[b].First)
	a.flowInto(b)
	a.drain()
}

// isEntered reports whether no edge but from padding leads to a block.
func (a *analysis) isEntered(b int) bool {
	return !slices.ContainsFunc(a.graph.Blocks[b].Preds, func(p int) bool {
		return a.blocks[p].round == 0 && !a.isPadding(a.graph.Blocks[p].First, a.graph.Blocks[p].End)
	})
}

func (a *analysis) isPadding(first, end int) bool {
	for i := first; i < end; i++ {
		if s, flow := &a.steps[i], a.listing.Insts[i].Flow; s.Reads|s.Writes != 0 || s.Access != 0 || flow != disasm.Next && flow != disasm.Stop {
			return false
		}
	}
	return true
}

// flowInto adds the present state to what can hold at the start of a block.
func (a *analysis) flowInto(b int) {
	to := &a.blocks[b]
	switch {
	case to.round == 0:
		to.copyFrom(&a.now)
		to.round = a.round
	case to.round != a.round || !a.merge(&to.state, &a.now, a.graph.Blocks[b].First):
		return
	}
	to.pending, a.lowest = true, min(a.lowest, b)
}

// drain runs the pending blocks, lowest first, so that a block mostly sees all its paths before it runs.
func (a *analysis) drain() {
	for a.lowest < len(a.blocks) && a.fuel >= 0 {
		b := a.lowest
		from := &a.blocks[b]
		a.lowest++
		if !from.pending {
			continue
		}
		from.pending = false
		a.now.copyFrom(&from.state)
		a.runBlock(&a.graph.Blocks[b])
	}
}

func (a *analysis) runBlock(b *flow.Block) {
	a.fuel -= b.End - b.First + len(b.Succs)
	for i := b.First; i < b.End; i++ {
		a.plant(i)
		a.run(i)
		if a.steps[i].callee.NoReturn {
			if a.isPadding(i+1, b.End) {
				return
			}
			sp := a.now.regs[a.sp] // what follows is the case of a switch, or a landing pad
			a.forget(i + 1)
			a.now.regs[a.sp] = sp
		}
	}
	for _, next := range b.Succs {
		a.flowInto(next)
	}
}
