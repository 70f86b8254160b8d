package external

import (
	"debug/elf"
	"iter"
	"math/bits"

	"github.com/hotasm/hotasm/disasm"
)

// MaxLen is more than the length of any instruction.
const MaxLen = 32

// ThumbNop is what leads a disassembler out of an IT block that was cut short.
const ThumbNop = "\xc0\x46"

// Decoder returns a disassembler's own text for the instruction at the start of code, which holds between 1
// and [MaxLen] bytes, and its length. It declines with a length of zero. The text lasts until the next call.
type Decoder func(code []byte, addr disasm.Addr) (text []byte, length int)

// Holes yields the ranges of instructions in the given mode that a disassembler must see: those without
// text, and the whole of any Thumb IT block that one is in.
func Holes(l *disasm.Listing, mode disasm.Mode) iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		from := 0
		for i := 0; i < len(l.Insts); {
			end, wanted := blockEnd(l, i), false
			for j := i; j < end; j++ {
				wanted = wanted || l.Insts[j].Mode == mode && !l.Insts[j].HasText()
			}
			if !wanted {
				if from < i && !yield(from, i) {
					return
				}
				from = end
			}
			i = end
		}
		if from < len(l.Insts) {
			yield(from, len(l.Insts))
		}
	}
}

// blockEnd returns the position after instruction i and after any that it makes conditional.
func blockEnd(l *disasm.Listing, i int) int {
	end := i + 1
	for n := conditioned(l, i); n > 0 && end < len(l.Insts) && l.Insts[end].Mode == disasm.Thumb; n-- {
		end++
	}
	return end
}

// conditioned returns how many instructions follow in the block if instruction i is an IT, and otherwise
// zero. The lowest set bit of the four-bit mask ends the block.
func conditioned(l *disasm.Listing, i int) int {
	if in := &l.Insts[i]; in.Mode != disasm.Thumb || in.Len != 2 {
		return 0
	}
	if enc := l.Encoding(i); enc[1] == 0xbf {
		return 4 - bits.TrailingZeros8(enc[0]|0x10)
	}
	return 0
}

// Fill gives the decoder's text to the listing's holes in one mode, wherever it agrees on the length.
func Fill(l *disasm.Listing, mode disasm.Mode, decode Decoder) {
	l.Recut(func(code []byte, addr disasm.Addr) int {
		if _, length := decode(code[:min(len(code), MaxLen)], addr); length > 0 {
			return length
		}
		return alignment(l.Arch.Machine)
	})
	f := filler{l, decode, dialectOf(l.Arch), make([]byte, 0, 128)}
	for from, to := range Holes(l, mode) {
		for i := from; i < to; {
			end := blockEnd(l, i)
			f.block(i, end)
			i = end
		}
	}
}

// alignment is how far to step over bytes that are no instruction, on a machine with provisional lengths.
func alignment(machine elf.Machine) int {
	if machine == elf.EM_BPF {
		return 8
	}
	return 2
}

type filler struct {
	listing *disasm.Listing
	decode  Decoder
	dialect dialect
	text    []byte
}

// block describes one instruction, or an IT and those that it governs. A decoder counts its way through an
// IT block, so after a miss it would give the rest the wrong conditions, and it must be led out of the block.
func (f *filler) block(from, to int) {
	l, i := f.listing, from
	for i < to && (i == from || conditioned(l, i) == 0) && f.describe(i) {
		i++
	}
	if n := conditioned(l, from); n > 0 && i <= from+n {
		for range n {
			f.decode([]byte(ThumbNop), l.Insts[from].Addr)
		}
	}
}

// describe reports whether the decoder took instruction i to be as long as it is.
func (f *filler) describe(i int) bool {
	in := &f.listing.Insts[i]
	if in.Len > MaxLen {
		return false
	}
	text, length := f.decode(f.listing.Encoding(i), in.Addr)
	if length != int(in.Len) {
		return false
	}
	if !in.HasText() {
		f.text = f.dialect.normalise(f.text, text, in.Ref == disasm.Branch)
		if len(f.text) > 0 {
			f.listing.SetText(i, f.text)
		}
	}
	return true
}

// Modes yields each mode in which the listing has holes.
func Modes(l *disasm.Listing) iter.Seq[disasm.Mode] {
	return func(yield func(disasm.Mode) bool) {
		var open [disasm.Data + 1]bool
		for i := range l.Insts {
			if in := &l.Insts[i]; !in.HasText() {
				open[min(in.Mode, disasm.Data)] = true
			}
		}
		for mode := range disasm.Data {
			if open[mode] && !yield(mode) {
				return
			}
		}
	}
}
