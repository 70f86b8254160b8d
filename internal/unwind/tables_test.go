package unwind_test

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/image/elf"
	"github.com/hotasm/hotasm/internal/image/elf/elftest"
	"github.com/hotasm/hotasm/internal/image/jit"
	"github.com/hotasm/hotasm/internal/image/jit/jittest"
	"github.com/hotasm/hotasm/internal/testenv"
	"github.com/hotasm/hotasm/internal/unwind"
)

func open(t testing.TB, path string) *image.Image {
	t.Helper()
	return elf.NewImage(path, testenv.Must(elf.Open(path)), nil)
}

// stacks returns the program whose call chains are known by construction.
func stacks(arch string) string { return testenv.Recording("stacks", arch, "symfs/opt/demo/stacks") }

var (
	llvmRow      = regexp.MustCompile(`(?m)^  0x([0-9a-f]+): CFA=([^:\n]+):? ?(.*)$|FDE cie=.*\.\.\.0*([0-9a-f]+)$`)
	llvmColumn   = regexp.MustCompile(`(\w+)=(\[[^\]]*\]|[^,]+)`)
	llvmRegister = regexp.MustCompile(`^(?:[WXR](\d+)D?|(\w+))([+-]\d+)?$`)
	llvmNames    = map[string][]string{
		"x86_64":  {"RAX", "RDX", "RCX", "RBX", "RSI", "RDI", "RBP", "RSP"},
		"i386":    {"EAX", "ECX", "EDX", "EBX", "ESP", "EBP", "ESI", "EDI"},
		"arm64":   {31: "WSP"},
		"arm":     {13: "SP", 14: "LR"},
		"ppc64le": {32: "LR8"},
	}
)

// fromLLVM respells a location of llvm-dwarfdump. It returns "" for a register that is not a general one.
func fromLLVM(arch disasm.Arch, text string) string {
	switch m := llvmRegister.FindStringSubmatch(text); {
	case strings.HasPrefix(text, "[DW_OP"):
		return "[expression]"
	case strings.HasPrefix(text, "DW_OP"):
		return "expression"
	case text == "[CFA]":
		return "[CFA+0]"
	case m == nil, text == "undefined", m[2] == "CFA":
		return text
	case m[1] != "":
		return "r" + m[1] + cmp.Or(m[3], "+0")
	case slices.Contains(llvmNames[arch.String()], m[2]):
		return "r" + strconv.Itoa(slices.Index(llvmNames[arch.String()], m[2])) + cmp.Or(m[3], "+0")
	}
	return ""
}

func TestRowsAgreeWithLLVM(t *testing.T) {
	dwarfdump := testenv.Tool(t, "llvm-dwarfdump-19")
	debugFrame := elftest.Build(t, filepath.Join(t.TempDir(), "program"), "-fno-asynchronous-unwind-tables")
	paths := []string{debugFrame, stacks("armhf"), testenv.File(t, "/usr/lib/x86_64-linux-gnu/ld-linux-x86-64.so.2")}
	for _, triple := range []string{"i686", "aarch64", "powerpc64le", "s390x", "riscv64"} {
		paths = append(paths, testenv.File(t, "/usr/"+triple+"-linux-gnu/lib/ld*.so.[12]"))
	}
	for _, path := range paths {
		img := open(t, path)
		rows := llvmRow.FindAllStringSubmatch(testenv.Run(t, dwarfdump, "--debug-frame", path), -1)
		if len(rows) < 5 {
			t.Fatalf("%s: llvm-dwarfdump gave %d rows", path, len(rows))
		}
		var end string
		for _, row := range rows {
			if end = cmp.Or(row[4], end); row[1] == "" || row[1] == end {
				continue
			}
			rule, ok := img.Rules.Rule(disasm.Addr(testenv.Must(strconv.ParseUint(row[1], 16, 64))))
			got := rule.Columns()
			want := map[string]string{"CFA": fromLLVM(img.Arch, row[2])}
			if img.Arch == disasm.PPC64LE && got["CFA"] == "[r1+0]" && strings.HasPrefix(row[2], "X31") {
				want["CFA"] = got["CFA"] // the back chain
			}
			for _, column := range llvmColumn.FindAllStringSubmatch(row[3], -1) {
				name, place := strings.TrimSuffix(fromLLVM(img.Arch, column[1]), "+0"), fromLLVM(img.Arch, column[2])
				if strings.HasSuffix(column[1], "IP") {
					name = "ra"
				}
				if name != "" && place != "" && column[2] != "same" {
					want[name] = place
				}
			}
			maps.DeleteFunc(got, func(name, _ string) bool { return want[name] == "" && (name == "ra" || img.Arch == disasm.S390X) })
			if !ok || !maps.Equal(got, want) {
				t.Fatalf("%s: got %v, want %v from %s", path, got, want, row[0])
			}
		}
	}
}

// GCC describes each function twice for Arm, and at calls the two must agree.
func TestExidxAgreesWithDebugFrameAtCalls(t *testing.T) {
	f := testenv.Must(elf.Open(stacks("armhf")))
	img := open(t, stacks("armhf"))
	exidx := &unwind.Exidx{Arch: f.Arch, Index: section(f, ".ARM.exidx"), Extab: section(f, ".ARM.extab")}
	debugFrame := unwind.DebugFrame(f.Arch, section(f, ".debug_frame").Data)
	calls := 0
	for i := range debugFrame.Len() {
		for _, in := range disasm.Decode(testenv.Must(img.Code(debugFrame.Start(i), debugFrame.End(i)))).Insts {
			if in.Flow != disasm.Call {
				continue
			}
			calls++
			got, ok := exidx.Rule(in.Addr)
			want, _ := debugFrame.Rule(in.Addr)
			if !ok || !maps.Equal(got.Columns(), want.Columns()) {
				t.Errorf("at %#x: got %v, want %v", in.Addr, got.Columns(), want.Columns())
			}
		}
	}
	if calls < 10 {
		t.Errorf("compared %d calls", calls)
	}
}

func section(f *elf.File, name string) unwind.Section {
	s := unwind.Section{Data: testenv.Must(f.Section(name))}
	for _, extent := range f.Extents() {
		if extent.Name == name {
			s.Addr = extent.Start
		}
	}
	return s
}

// Go's linker writes .debug_frame from the same tables, by code of its own.
func TestGoTableAgreesWithDebugFrame(t *testing.T) {
	for _, goarch := range []string{"amd64", "arm64"} {
		t.Setenv("GOARCH", goarch)
		t.Setenv("CGO_ENABLED", "0")
		path := filepath.Join(t.TempDir(), "program")
		testenv.Run(t, "go", "build", "-o", path, "../image/elf/testdata/goprogram/main.go")
		f, img := testenv.Must(elf.Open(path)), open(t, path)
		debugFrame := unwind.DebugFrame(f.Arch, section(f, ".debug_frame").Data)
		compared := 0
		for i := range debugFrame.Len() {
			addr := (debugFrame.Start(i) + debugFrame.End(i)) / 2
			got, ok := img.Rules.Rule(addr)
			want, _ := debugFrame.Rule(addr)
			if sym, _ := img.Function(addr); !ok || !got.IsPlain() || strings.Contains(sym.Name, "sigpanic") {
				continue
			}
			compared++
			if g, w := got.Columns(), want.Columns(); g["CFA"] != w["CFA"] || g["ra"] != w["ra"] {
				t.Fatalf("%s at %#x: got %v, want %v", goarch, addr, g, w)
			}
		}
		if compared < debugFrame.Len()*9/10 {
			t.Errorf("%s: compared %d functions of %d", goarch, compared, debugFrame.Len())
		}
	}
}

func FuzzUnwind(f *testing.F) {
	archs := []disasm.Arch{disasm.AMD64, disasm.ARM64, disasm.PPC64LE, disasm.S390X, disasm.ARM, disasm.I386, disasm.RISCV64}
	for i, name := range []string{"x86_64", "arm64", "ppc64le", "s390x", "armhf"} {
		file := testenv.Must(elf.Open(stacks(name)))
		text, eh := section(file, ".text"), section(file, ".eh_frame")
		stack := bytes.Repeat(binary.LittleEndian.AppendUint64(nil, uint64(text.Addr)+40), 16)
		seed := func(format uint8, table unwind.Section) {
			f.Add(uint8(i), format, table.Data, uint32(table.Addr), text.Data, uint32(text.Addr), uint32(text.Addr+20), stack)
		}
		seed(0, eh)
		if name == "armhf" {
			seed(1, section(file, ".debug_frame"))
			seed(2, section(file, ".ARM.exidx"))
		}
	}
	f.Fuzz(func(t *testing.T, archIndex, format uint8, table []byte, tableAt uint32, text []byte, textAt, pc uint32, stack []byte) {
		arch, s := archs[int(archIndex)%len(archs)], unwind.Section{Data: table, Addr: disasm.Addr(tableAt)}
		img := &image.Image{
			Arch:    arch,
			Rules:   []unwind.Rules{unwind.EhFrame(arch, s), unwind.DebugFrame(arch, table), &unwind.Exidx{Arch: arch, Index: s, Extab: s}}[format%3],
			Symbols: image.TableOf(image.Symbol{Name: "f", Addr: disasm.Addr(textAt), Size: uint64(len(text))}),
			Text:    image.Memory{Arch: arch, Addr: disasm.Addr(textAt), Bytes: text},
		}
		regs := unwind.Registers{PC: uint64(pc)}
		for reg := range unwind.PPC64Link + 1 {
			regs.Set(reg, stackAt)
		}
		recorded := []uint64{uint64(pc)}
		for word := range slices.Chunk(stack[:len(stack)&^7], 8) {
			recorded = append(recorded, binary.LittleEndian.Uint64(word))
		}
		u := unwind.New(process{img}, new(unwind.Functions))
		for _, find := range []func() chain{
			func() chain { return u.Unwind(arch, &regs, stack) },
			func() chain { return u.Repair(recorded, regs.Link(arch)) },
		} {
			if c := find(); len(c.Frames) == 0 || c.Frames[0].Addr != uint64(pc) {
				t.Errorf("the chain %v does not start at %#x", c, pc)
			}
		}
	})
}

// Compilers write the .eh_frame of one function, as if it lay some way after the code.
func TestJitdumpRules(t *testing.T) {
	p := assemble(t, "x86_64-linux-gnu", `
_start: sub $8, %rsp; .cfi_def_cfa_offset 16; call *%rcx; add $8, %rsp; .cfi_def_cfa_offset 8; ret
`)
	const loadedAt = 0x7f00_0000_1230
	start := disasm.Addr(p.at("_start", 0))
	code := testenv.Must(p.Image.Code(start, start+11)).Bytes
	d := jittest.New(jittest.Header{})
	d.Unwinding(section(testenv.Must(elf.Open(p.File)), ".eh_frame").Data)
	d.Load(1, loadedAt, "described", code)
	d.Load(2, loadedAt+16, "not described", code)
	dump := testenv.Must(jit.Open(d.Save(t)))
	described := testenv.Must(dump.Codes[0].Image("dump")).Unwinding()
	for offset, want := range map[disasm.Addr]string{0: "r7+8", 5: "r7+16", 10: "r7+8"} {
		if rule, _ := described.Rule(loadedAt + offset); rule.Columns()["CFA"] != want {
			t.Errorf("at +%d: got %v, want the CFA %s", offset, rule.Columns(), want)
		}
	}
	if _, ok := testenv.Must(dump.Codes[1].Image("dump")).Unwinding().Rule(loadedAt + 16); ok {
		t.Error("the next function has the same rules")
	}
}
