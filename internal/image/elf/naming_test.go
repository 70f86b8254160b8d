package elf

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/hotasm/hotasm/internal/image/elf/elftest"
	"github.com/hotasm/hotasm/internal/testenv"
)

func write(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	elftest.Write(t, path, []byte(text))
	return path
}

func TestLocalLabelsCutNoFunction(t *testing.T) {
	for target, source := range map[string]string{
		"x86_64-linux-gnu": `
.globl count, last
count:      mov $9, %ecx
top:        jz odd
            dec %ecx
            jnz top
            ret
odd:        call helper
            jmp *%rax
count.case: mov $60, %eax
            syscall
helper:     nop
again:      loop again
            ret
unused:     ret
last:       ret`,
		"aarch64-linux-gnu": `
.globl count, last
count:      mov x0, 9
top:        cbz x1, odd
            cbnz x0, top
            ret
odd:        bl helper
            br x2
count.case: svc 0
helper:     mov x0, 1
again:      cbnz x0, again
            ret
unused:     ret
last:       ret`,
	} {
		_, img := open(t, produce(t, "clang-19", "--target="+target, "-c", write(t, "a.s", source), "-o"))
		var names []string
		for _, f := range img.Functions() {
			names = append(names, f.Name)
			if last, _ := img.Function(f.End() - 1); last != f {
				t.Errorf("%s: %v ends in %v", target, f, last)
			}
		}
		if want := []string{"count", "helper", "unused", "last"}; !slices.Equal(names, want) {
			t.Errorf("%s: got %q, want %q", target, names, want)
		}
	}
}

func TestFoldedFunctionHasTheNameOfItsSource(t *testing.T) {
	const body = "(unsigned n) { unsigned x = n; while (n--) x = x * 33 ^ n; return x; }\n"
	const short, long = "unsigned hot" + body, "unsigned never_hot" + body
	const main = "unsigned hot(unsigned), never_hot(unsigned); int main(int c) { return hot(c) == never_hot(c + 1); }"
	lld := filepath.Dir(testenv.File(t, "/usr/lib/llvm-19/bin/ld.lld"))
	for _, linker := range []string{"lld", "gold", "mold"} {
		for _, sources := range [][]string{{short, "\n" + long}, {"\n" + long, short}, {short + long}} {
			args := []string{"-O1", "-g", "-ffunction-sections", "-B", lld, "-fuse-ld=" + linker, "-Wl,--icf=all", write(t, "main.c", main)}
			for _, source := range sources {
				args = append(args, write(t, "a.c", source))
			}
			_, img := open(t, produce(t, "gcc", append(args, "-o")...))
			folded := 0
			for _, f := range img.Functions() {
				line, ours := map[string]int{"hot": 1, "never_hot": 2}[f.Name]
				if !ours {
					continue
				}
				folded += len(img.Aliases(f))
				for _, span := range testenv.Must(img.Spans(f.Addr, f.End())) {
					if span.Scope.Name != f.Name || int(span.Line) != line {
						t.Errorf("%s, %d files: %s has line %d of %s", linker, len(sources), f.Name, span.Line, span.Scope.Name)
					}
				}
			}
			if folded != 1 {
				t.Errorf("%s folded nothing", linker)
			}
		}
	}
}

// The DWARF is as Zig's own backend writes it: only a container names a file. That is not the unit's first.
func TestInlinedCallWithNoFileIsInItsCallers(t *testing.T) {
	source := write(t, "a.s", `
.file 1 "/root.zig"
.file 2 "/caller.zig"
.file 3 "/callee.zig"
.type spin, @function
spin:	.loc 3 2
	nop
.size spin, 1

.section .debug_abbrev
	.byte 1, 0x11, 1, 0x10, 0x17, 0x11, 1, 0x12, 0x0b, 0, 0            # unit: lines, start, size
	.byte 2, 0x13, 0, 0x3a, 0x0b, 0, 0                                 # struct: file
	.byte 3, 0x13, 0, 0xcd, 0x59, 0x13, 0, 0                           # struct: parent
	.byte 4, 0x2e, 1, 0xcd, 0x59, 0x13, 0x11, 1, 0x12, 0x0b, 0, 0      # function: parent, start, size
	.byte 5, 0x1d, 0, 0x59, 0x0b, 0x11, 1, 0x12, 0x0b, 0, 0, 0         # inlined call: line, start, size
.section .debug_info
0:	.long 9f - 0b - 4; .short 4; .long 0; .byte 8
	.byte 1; .long 0; .quad spin; .byte 1
1:	.byte 2, 2
2:	.byte 3; .long 1b - 0b
	.byte 4; .long 2b - 0b; .quad spin; .byte 1
	.byte 5, 7; .quad spin; .byte 1
	.byte 0, 0
9:`)
	_, img := open(t, produce(t, "clang-19", "--target=x86_64-linux-gnu", "-gdwarf-4", "-c", source, "-o"))
	call := testenv.Must(img.Spans(0, 1))[0].Scope.Call
	if call.File == nil || call.File.Path != "/caller.zig" || call.Line != 7 {
		t.Errorf("got line %d of %v", call.Line, call.File)
	}
}
