package disasm

import (
	"debug/elf"
	"encoding/binary"

	"github.com/hotasm/hotasm/disasm/internal/bitfield"
)

// word is an instruction of an architecture whose fields lie at fixed bit positions.
type word = bitfield.Word

// readWord reads four bytes in the given order.
func readWord(b []byte, order elf.Data) word {
	if order == elf.ELFDATA2MSB {
		return word(binary.BigEndian.Uint32(b))
	}
	return word(binary.LittleEndian.Uint32(b))
}

// splitWords cuts run into words, and has classify set the flow and target of each.
func (l *Listing) splitWords(run []byte, addr Addr, order elf.Data, classify func(*Inst, word)) {
	for ; len(run) >= 4; run, addr = run[4:], addr+4 {
		classify(l.add(addr, 4), readWord(run, order))
	}
	l.splitFixed(run, addr, Inst{})
}

// add appends an instruction for the caller to describe.
func (l *Listing) add(addr Addr, size int) *Inst {
	l.Insts = append(l.Insts, Inst{})
	in := &l.Insts[len(l.Insts)-1]
	in.Addr, in.Len = addr, uint8(size) // in place: copying a value just built in parts stalls the processor
	return in
}

// branch makes the instruction a direct jump or call to a place that is offset bytes from its own address.
func (in *Inst) branch(flow Flow, offset int64, conditional bool) {
	in.Flow, in.Ref, in.Target, in.Conditional = flow, Branch, in.Addr+Addr(offset), conditional
}

// refer gives the instruction an operand that is offset bytes from its own address.
func (in *Inst) refer(offset int64) { in.Ref, in.Target = Operand, in.Addr+Addr(offset) }

// jumpOrCall returns the flow of a branch that does or does not save a return address.
func jumpOrCall(links bool) Flow {
	if links {
		return Call
	}
	return Jump
}
