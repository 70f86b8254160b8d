package objdump

import (
	"debug/elf"
	"encoding/binary"
	"strconv"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/disasm/internal/external"
)

// maxPieces keeps section numbers below those that ELF reserves.
const maxPieces = int(elf.SHN_LORESERVE) - 8

// piece is a stretch of code for objdump to read.
type piece struct {
	addr  disasm.Addr
	code  []byte
	lines *lines // where objdump's answer goes
}

// sectionPrefix is followed by the piece's position in its section's name.
const sectionPrefix = ".text."

// object returns an ELF file with a section for each piece, at the piece's own address. That is the one form
// that both GNU's objdump and LLVM's read, and each starts afresh at a section. There are no symbols, since
// GNU's sorts them all again for every section.
func object(isa external.ISA, pieces []piece, flavour flavour) []byte {
	order, wide := isa.ByteOrder(), isa.Class == elf.ELFCLASS64
	headerSize, sectionSize := binary.Size(elf.Header32{}), binary.Size(elf.Section32{})
	if wide {
		headerSize, sectionSize = binary.Size(elf.Header64{}), binary.Size(elf.Section64{})
	}
	file := make([]byte, headerSize)
	names := []byte("\x00.shstrtab\x00")
	sections := make([]elf.Section64, 1, len(pieces)+3)
	add := func(name string, s elf.Section64, data []byte) {
		s.Name = uint32(len(names))
		s.Off = uint64(len(file))
		s.Size = uint64(len(data))
		s.Addralign = 1
		sections = append(sections, s)
		file = append(file, data...)
		names = append(append(names, name...), 0)
	}
	for i, p := range pieces {
		const flags = elf.SHF_ALLOC | elf.SHF_EXECINSTR
		add(sectionPrefix+strconv.Itoa(i), elf.Section64{Type: uint32(elf.SHT_PROGBITS), Flags: uint64(flags), Addr: uint64(p.addr)}, p.code)
	}
	if isa.Machine == elf.EM_RISCV && flavour == gnu {
		add(".riscv.attributes", elf.Section64{Type: uint32(elf.SHT_LOPROC) + 3}, riscvAttributes(wide))
	}
	sections = append(sections, elf.Section64{Name: 1, Type: uint32(elf.SHT_STRTAB), Off: uint64(len(file)), Size: uint64(len(names))})
	file = append(file, names...)
	file = append(file, make([]byte, -len(file)&7)...)

	h := elf.Header64{
		Ident: [elf.EI_NIDENT]byte{0x7f, 'E', 'L', 'F', byte(isa.Class), byte(isa.Data), byte(elf.EV_CURRENT)},
		Type:  uint16(elf.ET_REL), Machine: uint16(isa.Machine), Version: uint32(elf.EV_CURRENT), Flags: headerFlags(isa),
		Ehsize: uint16(headerSize), Shoff: uint64(len(file)), Shentsize: uint16(sectionSize),
		Shnum: uint16(len(sections)), Shstrndx: uint16(len(sections) - 1),
	}
	// Encoding fails only for types without a fixed size.
	if wide {
		_, _ = binary.Encode(file, order, h)
		file, _ = binary.Append(file, order, sections)
		return file
	}
	_, _ = binary.Encode(file, order, elf.Header32{
		Ident: h.Ident, Type: h.Type, Machine: h.Machine, Version: h.Version, Flags: h.Flags,
		Ehsize: h.Ehsize, Shoff: uint32(h.Shoff), Shentsize: h.Shentsize, Shnum: h.Shnum, Shstrndx: h.Shstrndx,
	})
	for _, s := range sections {
		file, _ = binary.Append(file, order, elf.Section32{
			Name: s.Name, Type: s.Type, Flags: uint32(s.Flags), Addr: uint32(s.Addr), Off: uint32(s.Off), Size: uint32(s.Size), Addralign: 1,
		})
	}
	return file
}

// headerFlags names the widest instruction set, on the machines where GNU's objdump goes by e_flags.
func headerFlags(isa external.ISA) uint32 {
	switch isa.Machine {
	case elf.EM_ARM:
		return 0x05000000 // EABI version 5
	case elf.EM_RISCV:
		return 0x5 // compressed instructions, double floats
	case elf.EM_LOONGARCH:
		return 0x43 // object version 1, double floats
	case elf.EM_MIPS:
		return 0x80000000 // MIPS64 release 2
	case elf.EM_SPARCV9, elf.EM_SPARC32PLUS:
		return 0xb00 // V8+, UltraSPARC I and III
	}
	return 0
}

// riscvAttributes is a section that lists extensions, which GNU's objdump has no option for.
func riscvAttributes(wide bool) []byte {
	const tagFile, tagArch, vendor = 1, 5, "riscv\x00"
	arch := "rv32"
	if wide {
		arch = "rv64"
	}
	arch += "imafdcv_zicbom_zicbop_zicboz_zicsr_zifencei_zihintpause_zfh_zba_zbb_zbc_zbs\x00"
	size := uint32(1 + 4 + 1 + len(arch))
	section := binary.LittleEndian.AppendUint32([]byte{'A'}, 4+uint32(len(vendor))+size)
	section = binary.LittleEndian.AppendUint32(append(append(section, vendor...), tagFile), size)
	return append(append(section, tagArch), arch...)
}
