package flow

import (
	"slices"
	"strings"
	"testing"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/debuginfo/debugtest"
	"github.com/hotasm/hotasm/internal/image/elf"
	"github.com/hotasm/hotasm/internal/testenv"
)

func TestJumpTables(t *testing.T) {
	builds := [][]string{
		{"rustc -O --crate-type lib --emit obj -o switch.o $SRC/switch.rs", "gcc -shared -nostdlib switch.o -o prog"},
		{"go build -o prog $SRC/switch.go"},
		{"go build -buildmode=pie -o prog $SRC/switch.go"},
		{"env GOARCH=arm64 go build -o prog $SRC/switch.go"},
	}
	for _, triple := range []string{"x86_64-linux-gnu", "aarch64-linux-gnu", "powerpc64le-linux-gnu"} {
		for _, compiler := range []string{triple + "-gcc", "clang-19 -fuse-ld=lld --target=" + triple} {
			for _, flags := range []string{" -O2 -shared -fPIC", " -O2 -static -fno-pic", " -O0 -shared -fPIC", " -O0 -static -fno-pic"} {
				builds = append(builds, []string{compiler + flags + " -nostdlib -Wl,-e,checked $SRC/switch.c -o prog"})
			}
		}
	}
	for _, commands := range builds {
		t.Run(commands[0], func(t *testing.T) {
			t.Parallel()
			path := debugtest.Build(t, commands...).Path
			img := elf.NewImage(path, testenv.Must(elf.Open(path)), nil)
			found := false
			for _, sym := range img.Functions() {
				name := strings.TrimPrefix(sym.Name, "main.")
				if slices.Contains([]string{"checked", "masked", "unchecked", "threaded"}, name) {
					l := disasm.Decode(testenv.Must(img.Code(sym.Addr, sym.End())))
					checkSwitch(t, name, l, new(Graph).Reset(l, img))
					found = true
				}
			}
			if !found {
				t.Error("no function to check")
			}
		})
	}
}

func checkSwitch(t *testing.T, name string, l *disasm.Listing, g *Graph) {
	t.Helper()
	// PowerPC's tables are not read, and a table of bytes cannot be without its length.
	guessable := l.Arch == disasm.PPC64LE || l.Arch == disasm.ARM64 && name == "unchecked"
	guessable = guessable || name == "threaded" && strings.Contains(t.Name(), "-O0") // it goes by way of the stack
	if g.Indirect && !guessable {
		t.Errorf("%s: the table was not read", name)
	}
	for jump, cases := range g.cases {
		if len(cases) != 8 && !g.Indirect {
			t.Errorf("%s: %d cases at %#x", name, len(cases), l.Insts[jump].Addr)
		}
		looping := 0
		for _, to := range cases {
			looping += min(g.Depth(to), 1)
		}
		if looping < 6 {
			t.Errorf("%s: only %d cases are in a loop", name, looping)
		}
	}
	if len(g.Loops) == 0 {
		t.Errorf("%s: no loop", name)
	}
}
