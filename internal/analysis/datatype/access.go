// Package datatype works out which type and which field each instruction of a function reads or writes. One
// analysis serves x86-64, arm64 and ppc64: DWARF says what some registers and stack slots hold, and data flow
// carries that to the rest. Where it is not sure it gives a reason instead of a type. It knows nothing of
// samples or of an instruction's text.
package datatype

import (
	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/analysis/flow"
	"github.com/hotasm/hotasm/internal/debuginfo"
	"github.com/hotasm/hotasm/internal/image"
)

// Access is what an instruction does to data.
type Access struct {
	// Type is nil if there is a Miss. It is one pointer for a type throughout an image, whichever unit describes
	// it and whichever typedef names it. For an element of an array that no struct holds, it is the element's type.
	Type *debuginfo.Type
	// Offset is where the access falls in Type. If the element of an array is not known, or lies beyond the
	// declared end of the struct, this is the same place in the first element. With a flexible array member
	// it can therefore reach Type.Size.
	Offset uint64
	// Global is the variable, if it is static or thread-local.
	Global *debuginfo.Global

	Mode  disasm.Access // zero with NoMemory
	Width uint8         // zero if it is not known
	Miss  Miss

	place value // in the type as it was named
}

// Name returns the name by which the code knows the type, which is the one that perf prints. That can be a
// typedef, where Type.Name gives the struct's tag.
func (a *Access) Name() string {
	if a.Type == nil {
		return ""
	}
	return a.place.typ.Name()
}

// Field returns the path to the member, such as "a.b[3].c". An unknown index is "[]", and members that the access
// cannot tell apart are joined with "|". It is empty for a type that has no members.
func (a *Access) Field() string {
	if a.Type == nil {
		return ""
	}
	return fieldPath(a.place, a.Width)
}

// Miss is why an instruction has no type.
type Miss uint8

// The reasons.
const (
	Typed Miss = iota // no miss
	NoMemory
	Unsupported
	NoDebugInfo
	StackOperation
	StackSlot
	StackCanary
	NoVariable
	NoGlobal
	NoDefinition
	BadOffset
	UnknownIndex

	// MissCount is the length of an array that counts each reason.
	MissCount
)

func (m Miss) String() string {
	return [MissCount]string{
		Typed:          "typed",
		NoMemory:       "no memory operand",
		Unsupported:    "architecture not supported",
		NoDebugInfo:    "no debug information",
		StackOperation: "stack operation",
		StackSlot:      "stack slot with no variable",
		StackCanary:    "stack canary",
		NoVariable:     "pointer of unknown type",
		NoGlobal:       "address with no variable",
		NoDefinition:   "type has no definition",
		BadOffset:      "offset outside the type's members",
		UnknownIndex:   "variable offset outside an array",
	}[m]
}

// Accesses holds an Access for each instruction of a function. Few of them differ, so it is small enough to keep.
type Accesses struct {
	Distinct []Access
	Of       []int32 // by instruction: an index in Distinct
}

// At returns the access of instruction i.
func (a *Accesses) At(i int) *Access { return &a.Distinct[a.Of[i]] }

// Analyze returns the accesses of a function.
func Analyze(img *image.Image, l *disasm.Listing, g *flow.Graph) *Accesses {
	conv := conventionOf(l.Arch)
	if conv == nil || len(l.Insts) == 0 {
		return &Accesses{Distinct: []Access{{Miss: Unsupported}}, Of: make([]int32, len(l.Insts))}
	}
	a := analyses.Get().(*analysis)
	defer analyses.Put(a)
	a.reset(img, l, g, conv)
	if a.data != nil {
		a.bind()
		a.solve()
	}
	return a.outcome()
}

func (a *analysis) outcome() *Accesses {
	out := &Accesses{Distinct: []Access{{Miss: NoMemory}}, Of: make([]int32, len(a.accesses))}
	clear(a.numbers)
	for i, access := range a.accesses {
		if access.Miss == NoMemory {
			continue
		}
		number, known := a.numbers[access]
		if !known {
			number = int32(len(out.Distinct))
			a.numbers[access] = number
			out.Distinct = append(out.Distinct, access)
		}
		out.Of[i] = number
	}
	return out
}

// Evident returns the access of instruction i, and true, if it can be told without [Analyze].
func Evident(img *image.Image, l *disasm.Listing, i int) (Access, bool) {
	conv := conventionOf(l.Arch)
	if conv == nil {
		return Access{Miss: Unsupported}, true
	}
	e, _ := l.Effects(i)
	access := conv.classify(&l.Insts[i], &e)
	return access, access.Miss != NoDebugInfo || img.DWARF() == nil
}

// Global returns what lies at a data address of an image, such as a sample from perf mem carries.
func Global(img *image.Image, addr disasm.Addr) Access {
	data := img.DWARF()
	if data == nil {
		return Access{Miss: NoDebugInfo}
	}
	g := data.Global(debuginfo.Static{Addr: addr})
	if g == nil {
		return Access{Miss: NoGlobal}
	}
	access := Access{Global: g}
	access.settle(variableAt(g.Type, int64(addr-g.Addr), value{}))
	return access
}

// settle fills in the type for an access through a pointer, and returns the type of what is read.
func (a *Access) settle(p value) (leaf *debuginfo.Type) {
	found, miss := locate(p, a.Width)
	a.Miss = miss
	if miss != Typed {
		a.Type, a.Offset, a.place = nil, 0, value{}
		return nil
	}
	a.Type, a.Offset, a.place = found.place.typ.Identity(), found.offset, found.place
	return found.leaf
}
