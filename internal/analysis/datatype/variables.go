package datatype

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/debuginfo"
)

// variable is a binding in terms of instructions: it holds for those in [first, end).
type variable struct {
	*debuginfo.Binding
	first, end int32
	// implied is what the binding says that its register holds.
	implied value
	refined answer // for what data flow found there
}

// trust ranks exact bindings above those for a whole scope, and then inner scopes above outer ones.
func (v *variable) trust() int {
	if v.WholeScope && !v.InMemory {
		return int(v.Depth) - math.MaxUint16
	}
	return int(v.Depth)
}

// seed applies a variable's declaration to its register before an instruction. Seeds form a list for each.
type seed struct{ variable, next int32 }

const (
	// instsPerPage is how many instructions share a list of the variables that hold for any of them.
	instsPerPage = 32
	// maxCoverage bounds the sum of the variables' lengths, for each instruction of the function.
	maxCoverage = 2048
)

// bind turns the function's bindings into variables, and plants seeds where a register can have changed since it
// was last reconciled with them.
func (a *analysis) bind() {
	a.indexInsts()
	a.variables = a.variables[:0]
	budget := maxCoverage * len(a.steps)
	for i := range a.locals.Bindings {
		b := &a.locals.Bindings[i]
		v := variable{Binding: b, first: a.instAt[b.Start-a.listing.Addr], end: a.instAt[b.End-a.listing.Addr]}
		if v.first >= v.end || int(b.Reg) >= a.registers && b.Reg != debuginfo.CFA {
			continue
		}
		v.implied = a.implied(b)
		if v.implied.kind == unknown && !b.InMemory {
			continue
		}
		budget -= int(v.end - v.first)
		if budget < 0 {
			break
		}
		a.variables = append(a.variables, v)
	}
	// Pages are in this order, and seeds in the reverse, so the most trusted has the last word.
	a.ranked = resize(a.ranked, len(a.variables))
	for n := range a.ranked {
		a.ranked[n] = int64(-a.variables[n].trust())<<32 | int64(n)
	}
	slices.Sort(a.ranked)

	a.pages = resize(a.pages, len(a.steps)/instsPerPage+1)
	for i := range a.pages {
		a.pages[i] = a.pages[i][:0]
	}
	for _, rank := range a.ranked {
		n := int32(rank)
		v := &a.variables[n]
		for page := v.first / instsPerPage; page <= (v.end-1)/instsPerPage; page++ {
			a.pages[page] = append(a.pages[page], n)
		}
		if v.implied.kind != unknown {
			a.markStale(int(v.first), disasm.RegSet(0).With(v.Reg))
			a.markStale(int(v.end), disasm.RegSet(0).With(v.Reg))
		}
	}
	a.seeds = append(a.seeds[:0], seed{}) // zero ends a list
	for _, rank := range a.ranked {
		n := int32(rank)
		v := &a.variables[n]
		for i := v.first; i < v.end && v.implied.kind != unknown; i++ {
			if s := &a.steps[i]; s.stale.Has(v.Reg) {
				a.seeds = append(a.seeds, seed{n, s.seeds})
				s.seeds = int32(len(a.seeds) - 1)
			}
		}
	}
}

func (a *analysis) markStale(i int, regs disasm.RegSet) {
	if i < len(a.steps) {
		a.steps[i].stale |= regs
	}
}

// indexInsts fills in instAt. Optimised code has more bindings than instructions, so that beats searching.
func (a *analysis) indexInsts() {
	l := a.listing
	a.instAt = a.instAt[:0]
	for i := range l.Insts {
		for len(a.instAt) <= int(l.Insts[i].Addr-l.Addr) {
			a.instAt = append(a.instAt, int32(i))
		}
	}
	for len(a.instAt) <= len(l.Bytes) {
		a.instAt = append(a.instAt, int32(len(l.Insts)))
	}
}

func (a *analysis) implied(b *debuginfo.Binding) (v value) {
	switch {
	case b.Reg == debuginfo.CFA || b.Reg == a.sp || b.Reg == a.locals.FrameBase:
	case b.InMemory && b.Size == 0:
		v = value{kind: pointer, typ: b.Type, detail: detail{flags: whole}}
	case b.InMemory || b.Size != 0 && b.Size != wordSize:
	case isAggregate(b.Type): // such as a slice or a smart pointer
		found, _ := locate(value{kind: pointer, typ: b.Type, off: int64(b.Part), detail: detail{flags: whole}}, wordSize)
		v = pointerOf(found.leaf)
	default:
		v = pointerOf(b.Type)
	}
	if v.kind == pointer {
		v.off = -b.Offset
	}
	return v
}

// plant reconciles the registers with the variables in them before instruction i.
func (a *analysis) plant(i int) {
	for n := a.steps[i].seeds; n != 0; n = a.seeds[n].next {
		v := &a.variables[a.seeds[n].variable]
		reg := &a.now.regs[v.Reg]
		if reg.kind == stack && (v.Reg == a.fp || v.InMemory) {
			continue
		}
		if !v.refined.holdsFor(*reg) {
			v.refined = answer{*reg, a.refine(*reg, v.implied, i)}
		}
		*reg = v.refined.is
	}
}

// visible yields the variables that hold at instruction i, the most trusted first.
func (a *analysis) visible(i int) iter.Seq[*variable] {
	return func(yield func(*variable) bool) {
		for _, n := range a.pages[i/instsPerPage] {
			if v := &a.variables[n]; int(v.first) <= i && i < int(v.end) && !yield(v) {
				return
			}
		}
	}
}

// inFrame returns a pointer into the variable that a stack address is in at instruction i.
func (a *analysis) inFrame(addr value, i int) (best value) {
	for v := range a.visible(i) {
		if !v.InMemory {
			continue
		}
		base := value{kind: stack}
		if v.Reg != debuginfo.CFA {
			base = a.now.regs[v.Reg]
		}
		off := addr.off - base.off - v.Offset
		if base.kind != stack || base.origin != addr.origin || base.stride != 0 || off < 0 {
			continue
		}
		t := v.Type.Definition()
		if uint64(off) >= cmp.Or(v.Size, t.Size) {
			continue
		}
		p := variableAt(t, off+int64(v.Part), addr)
		// The parameter of an inlined function can share the place of its argument, which is the better known.
		if best.kind == unknown || t.Size == best.typ.Size && p.off == best.off || t.Size > best.typ.Size && encloses(p, best) {
			best = p
		}
	}
	return best
}

// inGlobal returns a pointer into the variable that an address or a thread-local address is in.
func (a *analysis) inGlobal(addr value) (value, *debuginfo.Global) {
	place := debuginfo.Static{Addr: disasm.Addr(addr.off)}
	if addr.kind == thread && !a.image.Kernel {
		place = debuginfo.Static{Addr: disasm.Addr(addr.off - a.threadBlock(a.data)), PerThread: true}
	}
	g, ok := a.globals[place]
	if !ok {
		// The symbol table is quicker than reading every unit to find that an address is a string's or a constant's.
		g = a.data.GlobalNear(place, a.listing.Addr)
		if g == nil && (place.PerThread || a.image.Kernel || a.hasSymbol(place.Addr)) {
			g = a.data.Global(place)
		}
		a.globals[place] = g
	}
	if g == nil {
		return value{}, nil
	}
	return variableAt(g.Type, int64(place.Addr-g.Addr), addr), g
}

func (a *analysis) hasSymbol(addr disasm.Addr) bool {
	sym, ok := a.image.Symbol(addr)
	return ok && sym.Name != ""
}

// object turns any address into a pointer to a type, if it can.
func (a *analysis) object(v value, i int) value {
	switch v.kind {
	case pointer:
		return v
	case stack:
		return a.inFrame(v, i)
	case address, thread:
		p, _ := a.inGlobal(v)
		return p
	}
	return value{}
}

// inSlot returns what a slot of the global offset table leads to. For a thread-local variable the slot holds an
// offset or a descriptor, which the code turns into this thread's copy.
func (a *analysis) inSlot(addr value) value {
	if addr.kind != address || addr.stride != 0 {
		return value{}
	}
	sym, ok := a.image.Symbol(disasm.Addr(addr.off))
	if !ok || sym.Addr != disasm.Addr(addr.off) || sym.Size != wordSize {
		return value{}
	}
	switch g := a.data.GlobalNamed(sym.Name); {
	case g == nil || g.Addr == sym.Addr && !g.PerThread:
		return value{}
	case g.PerThread:
		return value{kind: pointer, typ: g.Type, detail: detail{flags: whole}}
	default:
		return value{kind: address, off: int64(g.Addr)}
	}
}
