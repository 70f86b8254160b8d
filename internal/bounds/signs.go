package bounds

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"slices"

	"github.com/hotasm/hotasm/disasm"
)

// This file knows how each architecture opens a function, and pads the room between two.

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
	code := l.Encoding(p.first)
	switch l.Arch.Machine {
	case elf.EM_X86_64, elf.EM_386:
		const subRSP = "\x48\x83\xec"
		push := len(code) <= 2 && code[len(code)-1]&^7 == 0x50 && (len(code) == 1 || code[0] == 0x41)
		return p.addr%functionAlignment == 0 && (push || bytes.HasPrefix(code, []byte(subRSP)))
	case elf.EM_AARCH64:
		const stpPreIndex, subSP, paciasp = 0xa9a003e0, 0xd10003ff, 0xd503233f
		if len(code) < 4 {
			return false
		}
		w := binary.LittleEndian.Uint32(code)
		return w&0xffe003e0 == stpPreIndex || w&0xff8003ff == subSP || w == paciasp
	case elf.EM_S390:
		const stmg = 0x24
		return len(code) == 6 && code[0] == 0xeb && code[2]>>4 == 15 && code[5] == stmg
	}
	return false
}

func hasDelaySlots(a disasm.Arch) bool {
	return a.Machine == elf.EM_MIPS || a.Machine == elf.EM_SPARC || a.Machine == elf.EM_SPARC32PLUS || a.Machine == elf.EM_SPARCV9
}

func (l listing) isTrap(i int) bool { return l.Insts[i].Flow == disasm.Stop }

// isPadding reports whether instruction i is one that tools fill room with.
func (l listing) isPadding(i int) bool {
	code := l.Encoding(i)
	if slices.Max(code) == 0 {
		return true
	}
	switch l.Arch.Machine {
	case elf.EM_X86_64, elf.EM_386:
		for len(code) > 1 && (code[0] == 0x66 || code[0] == 0x2e) {
			code = code[1:]
		}
		return code[0] == 0x90 || code[0] == x86Int3 || bytes.HasPrefix(code, []byte("\x0f\x1f")) || slices.Contains(i386Nops, string(code))
	case elf.EM_AARCH64:
		return string(code) == "\x1f\x20\x03\xd5"
	case elf.EM_ARM:
		return string(code) == "\x00\xbf" || string(code) == "\xaf\xf3\x00\x80" || string(code) == "\x00\xf0\x20\xe3"
	case elf.EM_PPC64, elf.EM_PPC:
		const nop, endGroup = 0x60000000, 0x60420000
		return len(code) == 4 && (l.Arch.ByteOrder().Uint32(code) == nop || l.Arch.ByteOrder().Uint32(code) == endGroup)
	case elf.EM_S390:
		return string(code) == "\x07\x07" || string(code) == "\x07\x00"
	case elf.EM_RISCV:
		return string(code) == "\x01\x00" || string(code) == "\x13\x00\x00\x00"
	}
	return false
}

// i386Nops are what GNU as pads with there: a lea of %esi or %edi to itself.
var i386Nops = []string{
	"\x8d\x76\x00", "\x8d\x74\x26\x00", "\x8d\xb6\x00\x00\x00\x00", "\x8d\xb4\x26\x00\x00\x00\x00", "\x8d\xbc\x27\x00\x00\x00\x00",
}
