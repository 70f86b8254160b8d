package disasm_test

import (
	"cmp"
	"debug/elf"
	"encoding/binary"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/disasm/internal/objdumptest"
	"github.com/hotasm/hotasm/internal/testenv"
)

// linkLibc links all of a C library into a program that keeps its symbols and relocations. They say what the
// decoder has to work out from the bytes.
func linkLibc(t *testing.T, triple string) ([]disasm.Code, *elf.File, []elf.Symbol) {
	path := filepath.Join(t.TempDir(), "libc")
	testenv.Run(t, triple+"-ld", "-static", "--emit-relocs", "--unresolved-symbols=ignore-all", "--allow-multiple-definition",
		"--defsym=_init=0", "--defsym=_fini=0", "--defsym=_DYNAMIC=0", "-e", "0", "-o", path, "--whole-archive", testenv.File(t, "/usr/"+triple+"/lib/libc.a"))
	file, err := elf.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = file.Close() })
	symbols, err := file.Symbols()
	if err != nil {
		t.Fatal(err)
	}
	return objdumptest.Functions(t, path), file, symbols
}

func TestPairsMatchRelocations(t *testing.T) {
	t.Parallel()
	codes, file, symbols := linkLibc(t, "aarch64-linux-gnu")
	want := map[disasm.Addr]disasm.Addr{} // zero where the relocation does not tell, as for a slot of the GOT
	for _, section := range file.Sections {
		if section.Type != elf.SHT_RELA || section.Flags&elf.SHF_ALLOC != 0 {
			continue
		}
		relocations := make([]elf.Rela64, section.Size/24)
		if err := binary.Read(section.Open(), binary.LittleEndian, relocations); err != nil {
			t.Fatal(err)
		}
		for _, r := range relocations {
			want[disasm.Addr(r.Off)] = 0
			if strings.HasSuffix(elf.R_AARCH64(elf.R_TYPE64(r.Info)).String(), "ABS_LO12_NC") {
				if sym := symbols[elf.R_SYM64(r.Info)-1]; elf.ST_TYPE(sym.Info) != elf.STT_GNU_IFUNC && sym.Value != 0 {
					want[disasm.Addr(r.Off)] = disasm.Addr(sym.Value + uint64(r.Addend))
				}
			}
		}
	}
	var found, all int
	for _, code := range codes {
		l := disasm.Decode(code)
		for i, in := range l.Insts {
			target, relocated := want[in.Addr]
			if e, _ := l.Effects(i); in.Ref == disasm.Operand && e.Mem.Base != disasm.NoReg && (!relocated || target != 0 && target != in.Target) {
				t.Errorf("at %x: got target %x, want %x", in.Addr, in.Target, target)
			}
			if target != 0 {
				if all++; in.Ref == disasm.Operand {
					found++
				}
			}
		}
	}
	if t.Logf("%d of %d pairs found", found, all); found <= all*95/100 {
		t.Error("want 95%")
	}
}

func TestARMDataMatchesMappingSymbols(t *testing.T) {
	t.Parallel()
	codes, _, symbols := linkLibc(t, "arm-linux-gnueabihf")
	symbols = slices.DeleteFunc(symbols, func(s elf.Symbol) bool {
		return !strings.HasPrefix(s.Name, "$") || disasm.Addr(s.Value) < codes[0].Addr
	})
	slices.SortStableFunc(symbols, func(a, b elf.Symbol) int { return cmp.Compare(a.Value, b.Value) })
	var found, all int
	for _, code := range codes {
		for _, in := range disasm.Decode(code).Insts {
			for len(symbols) > 1 && disasm.Addr(symbols[1].Value) <= in.Addr {
				symbols = symbols[1:]
			}
			if symbols[0].Name[1] != 'd' {
				if in.Mode == disasm.Data {
					t.Errorf("the instruction at %x is taken for data", in.Addr)
				}
			} else if all += int(in.Len); in.Mode == disasm.Data {
				found += int(in.Len)
			}
		}
	}
	if t.Logf("%d of %d bytes of data found", found, all); found <= all*98/100 {
		t.Error("want 98%")
	}
}
