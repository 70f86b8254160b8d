package builtin

import (
	"debug/elf"
	"encoding/binary"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/disasm/internal/x86"
)

func fillX86(l *disasm.Listing, syntax disasm.Syntax) {
	cache, _ := textCaches.Get().(*textCache)
	defer textCaches.Put(cache)
	long := l.Arch.Machine == elf.EM_X86_64
	printer := x86.Printer{Intel: syntax == disasm.Intel}
	var enc x86.Inst
	for i := range l.Insts {
		in := &l.Insts[i]
		if in.HasText() || in.Mode == disasm.Data {
			continue
		}
		code := l.Bytes[in.Addr-l.Addr:]
		key := cacheKey{machine: l.Arch.Machine, syntax: syntax}
		if in.Len <= 8 && len(code) >= 8 && in.Ref != disasm.Operand { // those seldom repeat
			key.bytes, key.len = x86TextBytes(in, code), in.Len
		}
		entry := cache.entry(key)
		if entry.holds(key) {
			l.SetText(i, entry.text[:entry.len])
			continue
		}

		// Decoding is quicker with bytes to spare, but an instruction that a mark cut short must stay so.
		if !enc.Decode(code, long) || enc.Len != in.Len {
			continue
		}
		if text := printer.Text(&enc); text != nil {
			l.SetText(i, text)
			entry.keep(key, text)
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
