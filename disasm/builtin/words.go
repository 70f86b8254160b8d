package builtin

import (
	"encoding/binary"
	"math/bits"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/disasm/internal/bitfield"
	"github.com/hotasm/hotasm/disasm/internal/form"
)

// word is an instruction of an architecture that a [form.Table] describes.
type word = form.Word

// speller adds the text of an instruction to b, or returns nil to decline it.
type speller func(b []byte, in *disasm.Inst, enc []byte) []byte

func fillWith(l *disasm.Listing, spell speller) {
	cache, _ := textCaches.Get().(*textCache)
	defer textCaches.Put(cache)
	buffer := make([]byte, 0, 128)
	for i := range l.Insts {
		in := &l.Insts[i]
		if in.HasText() || in.Mode == disasm.Data {
			continue
		}
		enc := l.Encoding(i)
		key := wordKey(l.Arch, enc)
		if entry := cache.entry(key); entry.holds(key) {
			l.SetText(i, entry.text[:entry.len])
		} else if text := spell(buffer, in, enc); text != nil {
			l.SetText(i, text)
			entry.keep(key, text)
		}
	}
}

// wordKey returns the key of an instruction whose text depends on its bytes alone. That is so for all of PowerPC's and
// RISC-V's, for arm64's but adr, adrp and the loads of literals, and for s390x's but those with a 32-bit operand.
func wordKey(arch disasm.Arch, enc []byte) cacheKey {
	var w uint64
	switch len(enc) {
	case 2:
		w = uint64(binary.LittleEndian.Uint16(enc))
	case 4:
		w = uint64(binary.LittleEndian.Uint32(enc))
	case 6:
		w = uint64(binary.LittleEndian.Uint32(enc)) | uint64(binary.LittleEndian.Uint16(enc[4:]))<<32
	default:
		return cacheKey{}
	}
	switch {
	case arch == disasm.PPC64:
		w = uint64(bits.ReverseBytes32(uint32(w)))
	case arch == disasm.PPC64LE, arch == disasm.RISCV64:
	case arch == disasm.ARM64 && w&0x1f000000 != 0x10000000 && w&0x3b000000 != 0x18000000:
	case arch == disasm.S390X && w&0xf0 != 0xc0:
	default:
		return cacheKey{}
	}
	return cacheKey{bytes: w, machine: arch.Machine, len: uint8(len(enc))}
}

func spellARM64(b []byte, in *disasm.Inst, enc []byte) []byte {
	if len(enc) != 4 {
		return nil
	}
	w := word(binary.LittleEndian.Uint32(enc))
	if text := arm64Table.Append(b, w, uint64(in.Addr)); text != nil {
		return text
	}
	if w.U(25, 4) == 2 {
		return sveTable.Append(b, w, uint64(in.Addr))
	}
	return spellSIMD(b, w, enc)
}

func spellPPC64(order binary.ByteOrder) speller {
	return func(b []byte, in *disasm.Inst, enc []byte) []byte {
		if len(enc) < 4 {
			return nil
		}
		table, w := &ppc64Table, word(order.Uint32(enc))
		if len(enc) == 8 {
			table, w = &ppc64PrefixedTable, w<<32|word(order.Uint32(enc[4:]))
		}
		if text := table.Append(b, w, uint64(in.Addr)); text != nil || len(enc) == 8 {
			return text
		}
		return ppc64VectorTable.Append(b, w, uint64(in.Addr))
	}
}

func spellS390X(b []byte, in *disasm.Inst, enc []byte) []byte {
	if len(enc) != [4]int{2, 4, 4, 6}[enc[0]>>6] { // cut short by the end of the code
		return nil
	}
	w := bitfield.Top48(enc)
	if enc[0] == 0xe7 {
		return s390xVectorTable.Append(b, w, uint64(in.Addr))
	}
	return s390xTable.Append(b, w, uint64(in.Addr))
}

func spellRISCV64(b []byte, in *disasm.Inst, enc []byte) []byte {
	switch compressed := enc[0]&3 != 3; {
	case compressed && len(enc) == 2:
		return riscvTable.Append(b, word(binary.LittleEndian.Uint16(enc)), uint64(in.Addr))
	case len(enc) == 4:
		return riscvTable.Append(b, word(binary.LittleEndian.Uint32(enc)), uint64(in.Addr))
	}
	return nil
}

// spellARM spells instructions of a listing, which it needs for the IT block that a Thumb instruction is in.
func spellARM(l *disasm.Listing) speller {
	const always, unconditional = 14, 15
	var block word // the conditions to come, as the processor keeps them
	next := 0      // the instruction that block is for
	return func(b []byte, in *disasm.Inst, enc []byte) []byte {
		for ; &l.Insts[next] != in; next++ {
			block = nextInBlock(block, l.Insts[next].Mode, l.Encoding(next))
		}
		condition := word(always)
		if block&15 != 0 {
			condition = block >> 4
			if condition >= always {
				return nil
			}
		}
		var w word
		table := &armTable
		switch thumb := in.Mode == disasm.Thumb; {
		case thumb && len(enc) == 2 && enc[1] < 0xe8:
			table, w = &thumb16Table, word(binary.LittleEndian.Uint16(enc))
		case len(enc) != 4:
			return nil
		case thumb:
			table, w = &thumb32Table, word(bits.RotateLeft32(binary.LittleEndian.Uint32(enc), 16))
		default:
			w = word(binary.LittleEndian.Uint32(enc))
			condition = w >> 28
			if condition == unconditional {
				table, condition = &armUnconditionalTable, always
			}
		}
		if w.U(26, 2) == 3 && w.U(24, 2) != 3 && w>>28 != unconditional {
			table = &vfpTable
		}
		return table.Append(b, condition<<32|w, uint64(in.Addr))
	}
}

// nextInBlock returns the state of an IT block after an instruction.
func nextInBlock(block word, mode disasm.Mode, enc []byte) word {
	switch {
	case mode != disasm.Thumb:
		return 0
	case len(enc) == 2 && enc[1] == 0xbf && enc[0]&15 != 0:
		return word(enc[0])
	case block&7 == 0:
		return 0
	}
	return block&0xe0 | block<<1&0x1f
}
