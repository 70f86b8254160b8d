package elf

import (
	"debug/elf"
	"sort"

	"github.com/hotasm/hotasm/disasm"
)

// marks returns the changes of mode in code, starting with the mode of its first byte unless that is the usual.
func (b *binaryImage) marks(code disasm.Code) []disasm.Mark {
	machine := b.file.Arch.Machine
	if machine != elf.EM_ARM && machine != elf.EM_AARCH64 && machine != elf.EM_RISCV {
		return nil
	}
	named := b.named()
	next := sort.Search(len(named.marks), func(i int) bool { return named.marks[i].Addr > code.Addr })

	// A mapping symbol holds to the end of its section, and a function's Thumb bit to the end of the function.
	scope := code.Addr
	if named.mapping {
		scope = b.file.sectionAt(code.Addr).addr
	} else if function, ok := named.Function(code.Addr); ok {
		scope = function.Addr
	}
	var marks []disasm.Mark
	switch {
	case next > 0 && named.marks[next-1].Addr >= scope:
		if mode := named.marks[next-1].Mode; mode != disasm.Native {
			marks = append(marks, disasm.Mark{Addr: code.Addr, Mode: mode})
		}
	case machine == elf.EM_ARM:
		function, _ := b.Function(code.Addr)
		head, _ := b.file.Read(function.Addr, min(function.End(), function.Addr+armSample))
		marks = b.file.guessArmModes(function.Addr, head)
	}
	for _, mark := range named.marks[next:] {
		if mark.Addr-code.Addr >= disasm.Addr(len(code.Bytes)) {
			break
		}
		marks = append(marks, mark)
	}
	return marks
}

// armSample is how much of a function its mode is guessed from.
const armSample = 256

// guessArmModes tells Thumb from Arm in stripped code. Most Arm instructions have the condition "always" in
// their top four bits, which about one word of Thumb in ten has by chance.
func (f *File) guessArmModes(addr disasm.Addr, code []byte) []disasm.Mark {
	if addr%4 == 0 && len(code) >= 4 {
		if f.u16(code) == thumbBxPC {
			return []disasm.Mark{{Addr: addr, Mode: disasm.Thumb}, {Addr: addr + 4}}
		}
		always := 0
		for i := 0; i+4 <= len(code); i += 4 {
			if f.u32(code[i:])>>28 == 0xe {
				always++
			}
		}
		if 5*always >= 2*(len(code)/4) {
			return nil
		}
	}
	return []disasm.Mark{{Addr: addr, Mode: disasm.Thumb}}
}
