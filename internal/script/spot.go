package script

import (
	"github.com/hotasm/hotasm/internal/debuginfo"
	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/resolve"
)

// Use says what an address is to a sample.
type Use uint8

// The uses.
const (
	Sampled   Use = iota
	Frame         // of a call chain, at an instruction
	Return        // of a call chain, after a call; it has the function and the source of the call
	Accessed      // data
	BranchEnd     // the origin or the destination of a branch
	Straight      // the start of a [Block]
)

type key struct {
	site   input.Site
	Fields Fields
	span   uint16 // of a Block, from its first instruction to its last
	Use    Use
}

// Spot is a site in one use, with what the fields need to know of it. The offset is that of the recorded address.
type Spot struct {
	// Words is what the view has made of the rest.
	Words []string

	key
	resolve.Location
	Frames []resolve.Line // the innermost first; empty if the source is unknown
	Source string         // the text of the line, or ""
	Code   []Inst         // empty if it cannot be had; only that of a block outlasts [View.Describe]

	stops bool // a call chain ends here
}

// Inst is an instruction.
type Inst struct {
	Offset uint16 // from the spot
	Bytes  []byte
	Text   string // "" if no disassembler knows it, or no field needs it
	// Jump is the distance from the spot to the destination of a direct branch, if Jumps is set.
	Jump  int64
	Jumps bool
	// Pos is the source, of the last instruction of a block only.
	Pos debuginfo.Pos
}

// wantsName reports whether the fields show anything that takes the object's image.
func (k *key) wantsName() bool {
	switch k.Use {
	case Sampled:
		return k.Fields.Has(IP) && k.Fields.Has(Sym|SrcLine) || k.Fields.Has(SrcCode|AnyInsn)
	case Frame, Return:
		return k.Fields.Has(Sym | SrcLine)
	case Accessed:
		return k.Fields.Has(Sym)
	case BranchEnd:
		return k.Fields.Has(BrStackSym)
	}
	return true
}

// instruction returns a site within what the spot stands for.
func (k *key) instruction() input.Site {
	if k.Use == Return {
		return input.PC{Site: k.site, Role: input.Return}.Instruction()
	}
	return k.site
}
