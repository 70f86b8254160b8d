package builtin

import (
	"debug/elf"
	"encoding/binary"
	"sync"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/disasm/internal/x86"
)

// x86Cache remembers the text of short encodings, most of which compiled code repeats. Text never depends on
// the address, so an entry holds for any listing.
type x86Cache [1 << x86CacheBits]struct {
	key  x86Key
	len  uint8
	text [47]byte
}

const x86CacheBits = 11

var x86Caches = sync.Pool{New: func() any { return new(x86Cache) }}

type x86Key struct {
	bytes       uint64
	len         uint8
	long, intel bool
}

func fillX86(l *disasm.Listing, syntax disasm.Syntax) {
	cache, _ := x86Caches.Get().(*x86Cache)
	defer x86Caches.Put(cache)
	long := l.Arch.Machine == elf.EM_X86_64
	printer := x86.Printer{Intel: syntax == disasm.Intel}
	var enc x86.Inst
	for i := range l.Insts {
		in := &l.Insts[i]
		if in.HasText() || in.Mode == disasm.Data {
			continue
		}
		code := l.Bytes[in.Addr-l.Addr:]
		key := x86Key{long: long, intel: printer.Intel}
		if in.Len <= 8 && len(code) >= 8 && in.Ref != disasm.Operand { // those seldom repeat
			key.bytes, key.len = x86TextBytes(in, code), in.Len
		}
		entry := &cache[key.bytes*0x9e3779b97f4a7c15>>(64-x86CacheBits)]
		if entry.key == key && key.len != 0 {
			l.SetText(i, entry.text[:entry.len])
			continue
		}

		// Decoding is quicker with bytes to spare, but an instruction that a mark cut short must stay so.
		if !enc.Decode(code, long) || enc.Len != in.Len {
			continue
		}
		if text := printer.Text(&enc); text != nil {
			l.SetText(i, text)
			if key.len != 0 && len(text) <= len(entry.text) {
				entry.key, entry.len = key, uint8(copy(entry.text[:], text))
			}
		}
	}
}

// x86TextBytes returns the bytes that an instruction's text depends on: all but the distance of a plain branch.
func x86TextBytes(in *disasm.Inst, code []byte) uint64 {
	n := in.Len
	if in.Ref == disasm.Branch {
		switch {
		case n == 2, n == 5 && code[0]&^1 == 0xe8:
			n = 1
		case n == 6 && code[0] == 0x0f:
			n = 2
		}
	}
	return binary.LittleEndian.Uint64(code) & (1<<(8*n) - 1)
}
