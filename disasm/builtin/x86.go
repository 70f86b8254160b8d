package builtin

import (
	"debug/elf"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/disasm/internal/x86"
)

func fillX86(l *disasm.Listing, syntax disasm.Syntax) {
	long := l.Arch.Machine == elf.EM_X86_64
	printer := x86.Printer{Intel: syntax == disasm.Intel}
	var enc x86.Inst
	for i := range l.Insts {
		in := &l.Insts[i]
		// Decoding is quicker with bytes to spare, but an instruction that a mark cut short must stay so.
		if in.HasText() || in.Mode == disasm.Data || !enc.Decode(l.Bytes[in.Addr-l.Addr:], long) || enc.Len != in.Len {
			continue
		}
		if text := printer.Text(&enc); text != nil {
			l.SetText(i, text)
		}
	}
}
