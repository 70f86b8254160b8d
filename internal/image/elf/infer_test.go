package elf

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/unwind"
)

// withoutTables returns the image of a binary that has been relieved of its symbols and unwind tables.
func withoutTables(t *testing.T, path string) *image.Image {
	t.Helper()
	f, _ := open(t, path)
	b := NewImage(path, f, nil).Symbols.(*binaryImage)
	b.named = func() *named { return &named{Table: noSymbols, resolvers: noSymbols} }
	b.frames = func() *frames { return &frames{ehFrame: new(unwind.CFI)} }
	return &image.Image{Symbols: b}
}

var noSymbols = image.TableOf()

// The unwind tables know the true bounds.
func TestInferredFunctionsAgreeWithUnwindTables(t *testing.T) {
	for triple, leastPercent := range map[string]int{
		"x86_64-linux-gnu": 90, "i686-linux-gnu": 90, "aarch64-linux-gnu": 83,
		"powerpc64le-linux-gnu": 92, "s390x-linux-gnu": 70, "riscv64-linux-gnu": 77,
	} {
		t.Run(triple, func(t *testing.T) {
			path := libc(t, triple)
			f, img := open(t, path)
			bare := withoutTables(t, path)
			framed := func(addr disasm.Addr) bool {
				_, _, framed := img.Symbols.(*binaryImage).frames().around(addr)
				return framed
			}
			var all, found int
			for _, want := range img.Functions() {
				if !framed(want.Addr) || !f.section(".text").holds(want.Addr) {
					continue
				}
				got, _ := bare.Function(want.Addr)
				short := got.End()+16 <= want.End() // some functions have padding of their own
				long := got.End() > want.End() && framed(got.End()-1)
				all++
				if got.Addr == want.Addr && !short && !long {
					found++
				}
			}
			t.Logf("found %d of %d functions", found, all)
			if 100*found < leastPercent*all || all < 500 {
				t.Errorf("want %d%%", leastPercent)
			}
		})
	}
}

func TestInferredFunctionsDoNotDependOnOrder(t *testing.T) {
	path := libc(t, "x86_64-linux-gnu")
	functions := withoutTables(t, path).Functions()
	img, random := withoutTables(t, path), rand.New(rand.NewPCG(1, 2))
	random.Shuffle(len(functions), func(i, j int) { functions[i], functions[j] = functions[j], functions[i] })
	for _, want := range functions {
		if got, _ := img.Function(want.End() - 1); got != want {
			t.Fatalf("got %v, want %v", got, want)
		}
	}
}

func TestInferredFunctionsAreSmall(t *testing.T) {
	source := write(t, "wide.s", `
.rept 10000
1:	dec %ecx; jnz 1b; ret
	.p2align 4, 0xcc
.endr
.rept 400000
	add $1, %rax
.endr`)
	_, img := open(t, produce(t, "clang-19", "--target=x86_64-linux-gnu", "-c", source, "-o"))
	want := image.Symbol{Addr: 5000 * 16, Size: 5}
	if got, _ := img.Function(want.Addr + 2); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
	endless := img.Functions()[10000:]
	if slices.ContainsFunc(endless, func(f image.Symbol) bool { return f.Size > 2*blockSize || f.Addr%4 != 0 }) {
		t.Errorf("code with no end became %v", endless)
	}
}
