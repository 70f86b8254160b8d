package elf

import (
	"debug/elf"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/mapped"
)

// A stub is named for the slot that it jumps through, which its instructions give. Counting stubs against
// relocations would go wrong wherever a linker has its own order, header or stub size.

// stubPadding is the most by which a stub goes on after its jump: s390x has the code for lazy binding there.
const stubPadding = 20

func (b *binaryImage) readStubs() *image.Table {
	f := b.file
	base := func(name string) (addr disasm.Addr) {
		if s := f.section(name); s != nil {
			addr = s.addr
		}
		return addr
	}
	var entries []image.Entry
	mapped.Try(func() {
		switch f.Arch.Machine {
		case elf.EM_X86_64:
			entries = b.findStubs(stubReader.x86, 8, 0)
		case elf.EM_386:
			// mold points %ebx at .got, and the others at .got.plt if there is one.
			entries = b.findStubs(stubReader.x86, 8, base(".got.plt"))
			if others := b.findStubs(stubReader.x86, 8, base(".got")); len(others) > len(entries) {
				entries = others
			}
		case elf.EM_AARCH64:
			entries = b.findStubs(stubReader.arm64, 4, 0)
		case elf.EM_ARM:
			entries = b.findStubs(stubReader.arm, 4, 0)
		case elf.EM_PPC64:
			entries = b.findStubs(stubReader.ppc64, 4, base(".got")+0x8000)
		case elf.EM_S390:
			entries = b.findStubs(stubReader.s390x, 8, 0)
		case elf.EM_RISCV:
			entries = b.findStubs(stubReader.riscv, 4, 0)
		}
	})
	return image.NewTable(entries, func(i image.NameRef) string { return b.slotName(b.slots()[i].addr) + "@plt" })
}

func (b *binaryImage) findStubs(match matcher, step int, got disasm.Addr) (entries []image.Entry) {
	r := stubReader{b.file.encoding, got, b.file.Arch.Machine == elf.EM_X86_64}
	for _, s := range b.file.placed {
		if !b.mayHoldStubs(s) {
			continue
		}
		code, first := b.file.raw(s), len(entries)
		for at := 0; at < len(code); at += step {
			addr := s.addr + disasm.Addr(at)
			if s.role != rolePLT { // among functions, which can be skipped
				if function, ok := b.named().Function(addr); ok {
					at = int(alignUp(uint64(function.End()-s.addr), uint64(step))) - step
					continue
				}
			}
			length, slot := match(r, code[at:], addr)
			if length == 0 {
				continue
			}
			if i, ok := b.slotIndex(slot); ok {
				entries = append(entries, image.Entry{Addr: addr, Size: uint32(length), Name: image.NameRef(i), Kind: image.Func})
				at += (length - 1) / step * step
			}
		}
		if s.role == rolePLT {
			padStubs(entries[first:], s.end())
		}
	}
	return entries
}

// padStubs extends each stub to the next. The last is like the one before it, since other code may follow.
func padStubs(stubs []image.Entry, end disasm.Addr) {
	for i := range stubs {
		room := image.ClampSize(uint64(end - stubs[i].Addr))
		if i+1 < len(stubs) {
			room = uint32(stubs[i+1].Addr - stubs[i].Addr)
		} else if i > 0 {
			room = min(room, max(stubs[i].Size, stubs[i-1].Size))
		}
		stubs[i].Size = min(room, stubs[i].Size+stubPadding)
	}
}
