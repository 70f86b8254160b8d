package debuginfo

import (
	"debug/dwarf"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/mapped"
)

// Binding says where a variable, or a part of one, is while the code in [Start, End) runs.
type Binding struct {
	Start, End disasm.Addr
	Type       *Type // of the whole variable
	// Part is the offset of the part in the variable, and Size its length or zero for all of it.
	Part, Size uint64
	// Reg + Offset is the value or, with InMemory, its address. Reg can be [CFA].
	Offset   int64
	Reg      disasm.Reg
	InMemory bool
	// WholeScope is set if the compiler gave one place for all of the scope. That includes the code before the
	// variable is set, where the place can hold something else.
	WholeScope bool
	Depth      uint16 // greater in an inner scope
}

// Locals is what a function's entries say about its registers and its frame.
type Locals struct {
	// Entry is where the function is called. Parts that the compiler moved away, such as f.cold, start elsewhere.
	Entry    disasm.Addr
	Bindings []Binding
	// FrameBase is the register that the frame's variables are counted from, CFA, or disasm.NoReg.
	FrameBase disasm.Reg
	// Go is set for Go code, whose calls preserve no registers.
	Go bool

	callees map[disasm.Addr]entry // by return address
	data    *Data
	work    int
}

// Read makes l, whose memory is reused, the variables that the code in [start, end) can see, in the function that
// holds its start or else its end, and in all that was inlined into that. It reports whether a function is described
// there. Damage costs the variables that it hits.
func (l *Locals) Read(d *Data, start, end disasm.Addr) bool {
	*l = Locals{Entry: start, Bindings: l.Bindings[:0], FrameBase: disasm.NoReg, callees: l.callees}
	clear(l.callees)
	mapped.Try(func() {
		f := d.functionAt(start)
		if f != nil {
			l.Entry = f.entryPoint()
		} else {
			f = d.functionAt(end - 1) // GCC 12 on arm64 leaves out the nops of -fpatchable-function-entry
		}
		if f != nil {
			l.data = d
			l.read(f.entry, extent{uint64(start), uint64(end)})
		}
	})
	return l.data != nil
}

func (d *Data) unitAt(addr disasm.Addr) *unit {
	units, _ := d.unitsAt(extent{uint64(addr), uint64(addr) + 1})
	if len(units) == 0 {
		return nil
	}
	u, err := d.main.unit(secInfo, units[0].value)
	if err == nil {
		u, _ = u.full()
	}
	return u
}

func (d *Data) functionAt(addr disasm.Addr) *function {
	if u := d.unitAt(addr); u != nil {
		if found, _ := u.functionsAt(extent{uint64(addr), uint64(addr) + 1}); len(found) > 0 {
			return found[0].value
		}
	}
	return nil
}

// entryPoint returns the start of a function's first range, where compilers put its entry.
func (e entry) entryPoint() (addr disasm.Addr) {
	first := true
	_ = e.eachRange(func(x extent) {
		if first {
			addr, first = disasm.Addr(x.start), false
		}
	})
	return addr
}

// The entries that describe calls before DWARF 5.
const tagGNUCallSite dwarf.Tag = 0x4109

// maxLocations bounds the work on a function. Variables can share a list, so its size alone does not.
const maxLocations = 1 << 21

func (l *Locals) read(f entry, x extent) {
	l.Go = f.unit.isGo()
	base := f.unit.wholePiece(f.attr(dwarf.AttrFrameBase))
	if base.storage == computed || base.storage == inMemory {
		l.FrameBase = base.reg
	}
	scopes := []entry{f} // by depth; one with no code of its own repeats its parent
	for c := f.walk(); c.next() && l.work < maxLocations; {
		scopes = scopes[:min(c.depth, len(scopes))]
		scope := scopes[len(scopes)-1]
		switch {
		case c.tag == dwarf.TagVariable || c.tag == dwarf.TagFormalParameter:
			l.addVariable(c.entry, scope, base, x, c.depth)
		case c.tag == dwarf.TagCallSite:
			l.addCall(c.entry, dwarf.AttrCallReturnPC, dwarf.AttrCallOrigin)
		case c.tag == tagGNUCallSite:
			l.addCall(c.entry, dwarf.AttrLowpc, dwarf.AttrAbstractOrigin)
		case c.depth < maxInlineDepth && (c.tag == dwarf.TagInlinedSubroutine || isBlock(c.tag) || c.tag == tagGNUParameterPack):
			if c.hasCode {
				scope = c.entry
			}
			scopes = append(scopes, scope)
			continue
		}
		c.skipChildren()
	}
}

const tagGNUParameterPack dwarf.Tag = 0x4108

func (l *Locals) addVariable(e, scope entry, base piece, x extent, depth int) {
	var t *Type
	v := e.attr(dwarf.AttrLocation)
	add := func(valid extent, expr []byte) {
		l.work++
		valid = valid.within(x)
		if valid.start >= valid.end {
			return
		}
		e.unit.eachPiece(expr, func(p piece) {
			if p.storage == inFrame && l.FrameBase != disasm.NoReg {
				p.storage = inMemory
				p.reg = base.reg
				p.offset = base.offset + p.offset
			}
			if p.storage != computed && p.storage != inMemory {
				return
			}
			l.work++
			if t == nil {
				t = e.typeOf(0)
			}
			l.Bindings = append(l.Bindings, Binding{
				Start: disasm.Addr(valid.start), End: disasm.Addr(valid.end), Type: t, Part: p.from, Size: p.size,
				Offset: p.offset, Reg: p.reg, InMemory: p.storage == inMemory, WholeScope: v.isBlock(), Depth: uint16(depth),
			})
		})
	}
	if v.isBlock() {
		_ = scope.eachRange(func(valid extent) { add(valid, e.unit.block(v)) })
	} else if v.present() {
		_ = e.unit.eachListed(v, true, add)
	}
}
