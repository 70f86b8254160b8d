// Package objdumptest gives tests the same code twice: as input for a decoder, and as objdump lists it. It
// knows objdump's layout of a line, but no instruction set.
package objdumptest

import (
	"cmp"
	"debug/elf"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/testenv"
)

// Line is what objdump says of one instruction.
type Line struct {
	Len int
	// Text is the mnemonic, the operands and any comment, with each run of blanks made one space.
	Text string
}

// Lines holds objdump's listing by address.
type Lines map[disasm.Addr]Line

// File lists the code of an ELF file with the given objdump program and extra arguments.
func File(t testing.TB, objdump, path string, args ...string) Lines {
	t.Helper()
	return run(t, objdump, slices.Concat([]string{"-d"}, args, []string{path}))
}

// Raw lists bare machine code, which starts at address zero. The arguments name the machine, as in "-m", "i386".
func Raw(t testing.TB, objdump string, code []byte, args ...string) Lines {
	t.Helper()
	path := filepath.Join(t.TempDir(), "code")
	if err := os.WriteFile(path, code, 0o600); err != nil {
		t.Fatal(err)
	}
	return run(t, objdump, slices.Concat([]string{"-D", "-b", "binary"}, args, []string{path}))
}

func run(t testing.TB, objdump string, args []string) Lines {
	t.Helper()
	out := testenv.Run(t, objdump, append([]string{"--wide", "--disassemble-zeroes"}, args...)...)
	lines := make(Lines, strings.Count(out, "\n"))
	var last disasm.Addr
	for line := range strings.Lines(out) {
		head, rest, _ := strings.Cut(line, ":\t")
		addr, err := strconv.ParseUint(strings.TrimSpace(head), 16, 64)
		if err != nil {
			continue
		}
		hex, text, _ := strings.Cut(rest, "\t")
		hex = strings.TrimSpace(hex)
		size := (len(hex) - strings.Count(hex, " ")) / 2
		text = strings.Join(strings.Fields(text), " ")
		if text == "" {
			// Bytes with no mnemonic continue the instruction before them.
			lines[last] = Line{lines[last].Len + size, lines[last].Text}
			continue
		}
		last = disasm.Addr(addr)
		lines[last] = Line{size, text}
	}
	return lines
}

// Functions returns the code of each function symbol of an ELF file, in address order and without aliases.
// On Arm, a symbol's low bit marks the function as Thumb.
func Functions(t testing.TB, path string) []disasm.Code {
	t.Helper()
	file, arch := open(t, path)
	static, _ := file.Symbols() // a stripped file has none
	dynamic, _ := file.DynamicSymbols()
	sections := map[elf.SectionIndex][]byte{}
	var codes []disasm.Code
	for _, sym := range slices.Concat(static, dynamic) {
		if elf.ST_TYPE(sym.Info) != elf.STT_FUNC || sym.Size == 0 || int(sym.Section) >= len(file.Sections) {
			continue
		}
		section := file.Sections[sym.Section]
		if section.Flags&elf.SHF_EXECINSTR == 0 {
			continue
		}
		if sections[sym.Section] == nil {
			sections[sym.Section] = contents(t, section)
		}
		code := disasm.Code{Arch: arch, Addr: disasm.Addr(sym.Value)}
		if arch.Machine == elf.EM_ARM && code.Addr&1 != 0 {
			code.Addr--
			code.Marks = []disasm.Mark{{Addr: code.Addr, Mode: disasm.Thumb}}
		}
		code.Bytes = sections[sym.Section][uint64(code.Addr)-section.Addr:][:sym.Size]
		codes = append(codes, code)
	}
	slices.SortFunc(codes, func(a, b disasm.Code) int { return cmp.Compare(a.Addr, b.Addr) })
	return slices.CompactFunc(codes, func(a, b disasm.Code) bool { return a.Addr == b.Addr })
}

// Text returns the whole .text section of an ELF file, which in a stripped library holds far more than its
// symbols cover.
func Text(t testing.TB, path string) disasm.Code {
	t.Helper()
	file, arch := open(t, path)
	section := file.Section(".text")
	if section == nil {
		t.Fatalf("%s has no .text", path)
		return disasm.Code{}
	}
	return disasm.Code{Arch: arch, Addr: disasm.Addr(section.Addr), Bytes: contents(t, section)}
}

func open(t testing.TB, path string) (*elf.File, disasm.Arch) {
	t.Helper()
	file, err := elf.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = file.Close() })
	return file, disasm.Arch{Machine: file.Machine, Class: file.Class, Data: file.Data}
}

func contents(t testing.TB, section *elf.Section) []byte {
	t.Helper()
	data, err := section.Data()
	if err != nil {
		t.Fatal(err)
	}
	return data
}
