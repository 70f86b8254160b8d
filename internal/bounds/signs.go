package bounds

import (
	"bytes"
	"debug/elf"
	"encoding/binary"

	"github.com/hotasm/hotasm/disasm"
)

// This file knows how each architecture opens a function.

const (
	functionAlignment = 16 // in most optimised code
	x86Int3           = 0xcc
)

// opensFunction reports whether a piece starts as nothing within a function does.
func (l listing) opensFunction(p *piece) bool {
	code := l.Bytes[p.addr-l.Addr:]
	switch l.Arch.Machine {
	case elf.EM_X86_64, elf.EM_386:
		if p.addr%functionAlignment != 0 || l.isTrap(p.first) {
			return false
		}
		// Linkers fill the room between functions with int3, and assemblers that before a label with nop.
		filled := p.first > 0 && l.Encoding(p.first - 1)[0] == x86Int3
		const pushFrame = "\x55\x48\x89\xe5" // push %rbp; mov %rsp,%rbp
		const endbr = "\xf3\x0f\x1e"
		return filled || bytes.HasPrefix(code, []byte(pushFrame)) || bytes.HasPrefix(code, []byte(endbr)) && !p.afterCall
	case elf.EM_AARCH64:
		const btiC = 0xd503245f
		return len(code) >= 4 && binary.LittleEndian.Uint32(code) == btiC
	case elf.EM_PPC64:
		const addisTOC = 0x3c4c // addis r2,r12,N
		return len(code) >= 4 && l.Arch.ByteOrder().Uint32(code)>>16 == addisTOC
	}
	return false
}

// growsStack reports whether a piece starts by setting up a frame.
func (l listing) growsStack(p *piece) bool {
	idiom, _ := l.Idiom(p.first)
	switch l.Arch.Machine {
	case elf.EM_X86_64, elf.EM_386:
		return idiom == disasm.OpensFrame && p.addr%functionAlignment == 0
	case elf.EM_AARCH64:
		const paciasp = "\x3f\x23\x03\xd5"
		return idiom == disasm.OpensFrame || string(l.Encoding(p.first)) == paciasp
	}
	return idiom == disasm.OpensFrame
}

func hasDelaySlots(a disasm.Arch) bool {
	return a.Machine == elf.EM_MIPS || a.Machine == elf.EM_SPARC || a.Machine == elf.EM_SPARC32PLUS || a.Machine == elf.EM_SPARCV9
}

func (l listing) isTrap(i int) bool { return l.Insts[i].Flow == disasm.Stop }
