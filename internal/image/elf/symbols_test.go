package elf

import (
	"debug/elf"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/image/elf/elftest"
	"github.com/hotasm/hotasm/internal/testenv"
)

// checkAgainstNm requires each sized function and variable that nm lists.
func checkAgainstNm(t *testing.T, path string, flags ...string) {
	t.Helper()
	_, img := open(t, path)
	checked := 0
	for line := range strings.Lines(testenv.Run(t, "llvm-nm-19", append(flags, "-S", "--defined-only", path)...)) {
		field := strings.Fields(line)
		if len(field) != 4 || hexAddr(t, field[1]) == 0 || !strings.ContainsAny(field[2], "TtDd") {
			continue
		}
		addr, size := hexAddr(t, field[0]), uint64(hexAddr(t, field[1]))
		name, _, _ := strings.Cut(field[3], "@")
		if field[2] == "T" || field[2] == "t" {
			got, _ := img.Function(addr)
			if got.Addr != addr || got.Size < size || got.Name != name && !slices.Contains(img.Aliases(got), name) {
				t.Errorf("Function(%#x) = %v, but nm has %s", addr, got, line)
			}
			checked++
		} else if got, _ := img.Symbol(addr); img.Arch != disasm.PPC64 && addr > 0x1000 && got.Addr != addr {
			t.Errorf("Symbol(%#x) = %v, but nm has %s", addr, got, line)
		}
	}
	if checked == 0 && img.Arch != disasm.PPC64 {
		t.Error("nm listed no function")
	}
}

// checkCoverage requires every byte of code to be in a function, and all of a function's bytes to agree on it.
func checkCoverage(t *testing.T, path string) {
	t.Helper()
	f, img := open(t, path)
	listed := map[image.Symbol]bool{}
	for _, function := range img.Functions() {
		listed[function] = true
	}
	for _, s := range f.Extents() {
		for addr := s.Start; s.Code && addr < s.End; {
			got, ok := img.Function(addr)
			if !ok || got.Addr > addr || got.End() <= addr || got.End() > s.End {
				t.Fatalf("Function(%#x) = %v, %v", addr, got, ok)
			}
			if last, _ := img.Function(got.End() - 1); got.Name == "" && (last != got || got.Addr != addr) {
				t.Fatalf("%#x is in %v, whose last byte is in %v", addr, got, last)
			}
			if !listed[got] && (got.Name != "" || got.Size >= maxAlignment) {
				t.Fatalf("Functions lacks %v", got)
			}
			addr = got.End()
		}
	}
}

func TestLibraries(t *testing.T) {
	for _, triple := range triples {
		t.Run(triple, func(t *testing.T) {
			checkAgainstNm(t, libc(t, triple), "-D")
			checkCoverage(t, libc(t, triple))
		})
	}
}

func TestPrograms(t *testing.T) {
	for _, linker := range []string{"bfd", "lld", "mold"} {
		for _, mode := range []string{"-pie", "-no-pie", "-static"} {
			t.Run(linker+mode, func(t *testing.T) {
				flags := []string{"-fuse-ld=" + linker, mode}
				if linker == "lld" {
					flags = append(flags, "-B", filepath.Dir(testenv.File(t, "/usr/lib/llvm-19/bin/ld.lld")))
				} else {
					testenv.Tool(t, "ld."+linker)
				}
				path := elftest.Build(t, filepath.Join(t.TempDir(), "program"), flags...)
				checkAgainstNm(t, path)
				checkCoverage(t, path)
				checkLayout(t, path)

				_, whole := open(t, path)
				want := function(t, whole, "hidden")
				want.Name = ""
				_, stripped := open(t, produce(t, "objcopy", "-S", path))
				if got, _ := stripped.Function(want.Addr + 1); got != want {
					t.Errorf("stripped: got %v, want %v", got, want)
				}
			})
		}
	}
}

func checkLayout(t *testing.T, path string) {
	t.Helper()
	reference, err := elf.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer reference.Close()
	_, img := open(t, path)
	for _, s := range reference.Sections {
		if s.Flags&elf.SHF_ALLOC != 0 && s.Type != elf.SHT_NOBITS && s.Size > 0 {
			if got, ok := img.Address(image.Offset(s.Offset + s.Size - 1)); !ok || uint64(got) != s.Addr+s.Size-1 {
				t.Errorf("the last byte of %s is at %#x, want %#x", s.Name, got, s.Addr+s.Size-1)
			}
		}
	}
	if addr, ok := img.Address(1 << 40); ok {
		t.Errorf("an offset past the end is at %#x", addr)
	}
}

func TestFramesAgreeWithReadelf(t *testing.T) {
	pattern := regexp.MustCompile(`pc=([0-9a-f]+)\.\.([0-9a-f]+)`)
	for _, triple := range []string{"i686-linux-gnu", "aarch64-linux-gnu", "s390x-linux-gnu"} {
		path := filepath.Join(filepath.Dir(libc(t, triple)), "libm.so.6")
		f, _ := open(t, path)
		searched := f.readFrames()
		f.section(".eh_frame_hdr").name = ""
		scanned := f.readFrames()
		all := pattern.FindAllStringSubmatch(testenv.Run(t, "readelf", "-wNf", path), -1)
		if len(all) < 100 || searched.ehFrame.Len() != len(all) || scanned.ehFrame.Len() != len(all) {
			t.Fatalf("%s: readelf has %d descriptions, and we have %d", path, len(all), scanned.ehFrame.Len())
		}
		for _, m := range all {
			want := span{hexAddr(t, m[1]), hexAddr(t, m[2])}
			for _, fr := range []*frames{searched, scanned} {
				if start, end, framed := fr.around(want.end - 1); !framed || (span{start, end}) != want {
					t.Errorf("%s: got [%#x, %#x), want %s", path, start, end, m[0])
				}
			}
		}
	}
}

func assemble(t *testing.T, text string, flags ...string) string {
	t.Helper()
	source := filepath.Join(t.TempDir(), "code.s")
	elftest.Write(t, source, []byte(text))
	return produce(t, "clang-19", append(flags, "-fuse-ld=lld", "-nostdlib", "-shared", source, "-o")...)
}

func TestEmptyFunctionLeavesItsAddressToTheNext(t *testing.T) {
	path := assemble(t, `
	.globl never_called_and_so_empty, real, sizeless
	.type never_called_and_so_empty, @function
	.type real, @function
	.type sizeless, @function
never_called_and_so_empty:
real:	.cfi_startproc
	xor %eax, %eax
	ret
	.cfi_endproc
	.size real, .-real
sizeless:
	.cfi_startproc
	nop
	ret
	.cfi_endproc
	.fill 64, 1, 0x90
`, "--target=x86_64-linux-gnu")
	_, whole := open(t, path)
	_, stripped := open(t, strip(t, path))
	start := function(t, whole, "real").Addr
	for _, want := range []image.Symbol{{Name: "real", Addr: start, Size: 3}, {Name: "sizeless", Addr: start + 3, Size: 2}} {
		if got, _ := stripped.Function(want.Addr + 1); got != want {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestSizelessSymbols(t *testing.T) {
	path := assemble(t, `
		.globl bare, framed, last
		.type bare, @function; .type framed, @function; .type last, @function
		bare:   nop; ret
		framed: .cfi_startproc; nop; nop; ret; .cfi_endproc
		static: .cfi_startproc; nop; nop; nop; ret; .cfi_endproc
		last:   ret
	`, "--target=x86_64-linux-gnu")
	_, img := open(t, path)
	for name, size := range map[string]uint64{"bare": 2, "framed": 3, "static": 4, "last": 1} {
		if got := function(t, img, name); got.Size != size {
			t.Errorf("got %v, want size %d", got, size)
		}
	}
	static := function(t, img, "static")

	_, img = open(t, strip(t, path))
	if got := function(t, img, "framed"); got.Size != 3 {
		t.Errorf("a sizeless dynamic symbol is %v, want its unwind table's size", got)
	}
	if got, _ := img.Function(static.Addr); got != (image.Symbol{Addr: static.Addr, Size: 4}) {
		t.Errorf("the static function after a sizeless dynamic symbol is %v", got)
	}
}

func TestStaticFunctionsShareAName(t *testing.T) {
	dir := t.TempDir()
	other := filepath.Join(dir, "other.c")
	elftest.Write(t, other, []byte("static __attribute__((used)) int hidden(void) { return 1; }"))
	_, img := open(t, elftest.Build(t, filepath.Join(dir, "program"), other))
	if n := len(slices.DeleteFunc(img.Functions(), func(f image.Symbol) bool { return f.Name != "hidden" })); n != 2 {
		t.Errorf("%d functions are called hidden, want 2", n)
	}
}

func TestArmModes(t *testing.T) {
	path := assemble(t, `
		.syntax unified
		.globl thumb, arm
		.thumb; .type thumb, %function
		thumb: .fnstart; ldr r0, 1f; bx lr; 1: .word 42; .cantunwind; .fnend; .size thumb, .-thumb
		.arm; .type arm, %function
		arm: .fnstart; .save {r4, lr}; push {r4, lr}; mov r0, #1; pop {r4, pc}; .fnend; .size arm, .-arm
		.thumb; .type static_thumb, %function
		static_thumb: .fnstart; .save {r7, lr}; push {r7, lr}; movs r0, #1; adds r0, #2; pop {r7, pc}; .fnend
		.arm; .type static_arm, %function
		static_arm: .fnstart; .save {r5, lr}; push {r5, lr}; mov r0, #1; pop {r5, pc}; .fnend
		.globl __aeabi_unwind_cpp_pr0
	`, "--target=armv7-linux-gnueabihf")
	_, img := open(t, path)
	_, stripped := open(t, strip(t, path))
	if n := len(img.Functions()); n != 4 {
		t.Errorf("got the functions %v", img.Functions())
	}
	for name, want := range map[string][]disasm.Mode{
		"thumb": {disasm.Thumb, disasm.Thumb, disasm.Data}, "arm": {disasm.Native, disasm.Native, disasm.Native},
		"static_thumb": slices.Repeat([]disasm.Mode{disasm.Thumb}, 4), "static_arm": slices.Repeat([]disasm.Mode{disasm.Native}, 3),
	} {
		f := function(t, img, name)
		var got []disasm.Mode
		for _, in := range decode(t, img, f).Insts {
			got = append(got, in.Mode)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s has the modes %v, want %v", name, got, want)
		}
		bare, _ := stripped.Function(f.Addr)
		if bare.Addr != f.Addr || bare.Size != f.Size || decode(t, stripped, bare).Insts[0].Mode != want[0] {
			t.Errorf("stripped, %v is %v in mode %v", f, bare, decode(t, stripped, bare).Insts[0].Mode)
		}
	}
}

func TestDescriptors(t *testing.T) {
	path := libc(t, "powerpc64-linux-gnu")
	_, img := open(t, path)
	// binutils makes up a symbol with a dot for the code of each descriptor.
	pattern := regexp.MustCompile(`(?m)^([0-9a-f]+) T \.(\w+)`)
	all := pattern.FindAllStringSubmatch(testenv.Run(t, "powerpc64le-linux-gnu-nm", "-D", "--synthetic", path), -1)
	if len(all) < 1000 {
		t.Fatalf("nm lists %d functions", len(all))
	}
	for _, m := range all {
		if got, _ := img.Function(hexAddr(t, m[1]) + 4); got.Name != m[2] && !slices.Contains(img.Aliases(got), m[2]) {
			if first, _ := img.Function(hexAddr(t, m[1])); first.Name == "" || first.Size > 4 {
				t.Errorf("got %v, want %s", got, m[0])
			}
		}
	}
}

func TestMiniDebugInfo(t *testing.T) {
	path := elftest.Build(t, filepath.Join(t.TempDir(), "program"), "-rdynamic")
	mini := produce(t, "objcopy", "--only-keep-debug", path)
	testenv.Run(t, "objcopy", "-S", "--keep-symbol=hidden", mini)
	testenv.Run(t, "xz", mini)
	_, whole := open(t, path)
	_, img := open(t, produce(t, "objcopy", "-S", "--add-section", ".gnu_debugdata="+mini+".xz", path))
	for _, name := range []string{"hidden", "main"} {
		if got, want := function(t, img, name), function(t, whole, name); got != want {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestNoSectionHeaders(t *testing.T) {
	for _, hash := range []string{"gnu", "sysv"} {
		path := elftest.Build(t, filepath.Join(t.TempDir(), "program"), "-rdynamic", "-Wl,--build-id,--hash-style="+hash)
		whole, wholeImage := open(t, path)
		f, img := open(t, strip(t, path, "--strip-sections"))
		if !f.headless || f.BuildID != whole.BuildID || f.BuildID == "" {
			t.Errorf("the build id is %q, want %q", f.BuildID, whole.BuildID)
		}
		for _, name := range []string{"main", "_start"} {
			if got, want := function(t, img, name), function(t, wholeImage, name); got != want {
				t.Errorf("got %v, want %v", got, want)
			}
		}
		want := function(t, wholeImage, "hidden")
		if got, _ := img.Function(want.Addr); got.Addr != want.Addr || got.Size != want.Size {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

// In a static program with no separate code segment, __rela_iplt_end has the address of _init, which has no size.
func TestMarkAtEndOfSectionCutsNoCode(t *testing.T) {
	f, img := open(t, elftest.Build(t, filepath.Join(t.TempDir(), "a"), "-static", "-Wl,-z,noseparate-code"))
	if got, want := function(t, img, "_init").Size, f.section(".init").size; got != want {
		t.Errorf("_init has %d bytes of %d", got, want)
	}
}

func TestStrippedSignalTrampolineStartsAtItsCode(t *testing.T) {
	path := elftest.Build(t, filepath.Join(t.TempDir(), "a"), "-static")
	_, img := open(t, path)
	if img.Arch != disasm.AMD64 {
		t.Skip("needs x86-64")
	}
	start := function(t, img, "__restore_rt").Addr
	_, img = open(t, produce(t, "objcopy", "--strip-all", path))
	if f, _ := img.Function(start + 7); f.Addr != start || f.Size != 9 || !slices.Contains(img.Functions(), f) {
		t.Errorf("the trampoline at %#x became %+v", start, f)
	}
}

func TestStubsLeadToNoStaticFunction(t *testing.T) {
	_, img := open(t, elftest.Build(t, filepath.Join(t.TempDir(), "a")))
	code := img.Unwinding()
	for name, want := range map[string][]string{"hidden": nil, "main": {"main"}} {
		bounds, _ := code.Bounds(function(t, img, name).Addr)
		if got := code.Names(bounds); !slices.Equal(got, want) {
			t.Errorf("%s can be called as %q", name, got)
		}
	}
}
