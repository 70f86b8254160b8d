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

// cBuilds returns commands that build a file for every architecture, with each set of flags.
func cBuilds(file string, flagSets ...string) (commands []string) {
	const clang = "clang-19 -mllvm -ppc-min-jump-table-entries=4 -fuse-ld=lld --target="
	compilers := []string{
		clang + "armv7-linux-gnueabihf", clang + "armv7-linux-gnueabihf -mthumb", clang + "s390x-linux-gnu", clang + "riscv64-linux-gnu",
	}
	for _, triple := range []string{"x86_64-linux-gnu", "i686-linux-gnu", "aarch64-linux-gnu", "powerpc64le-linux-gnu"} {
		compilers = append(compilers, triple+"-gcc", clang+triple)
	}
	for _, compiler := range compilers {
		for _, flags := range flagSets {
			// 32-bit Arm divides by a call.
			commands = append(commands, compiler+" "+flags+" -nostdlib -Wl,-e,0,--defsym,__aeabi_idiv=0 $SRC/"+file+" -o prog")
		}
	}
	return commands
}

// eachGraph builds a program, and checks the graphs of those of its functions that have one of the names.
func eachGraph(t *testing.T, commands, names []string, check func(*testing.T, string, *disasm.Listing, *Graph)) {
	t.Run(commands[0], func(t *testing.T) {
		t.Parallel()
		path := debugtest.Build(t, commands...).Path
		img := elf.NewImage(path, testenv.Must(elf.Open(path)), nil)
		found := false
		for _, sym := range img.Functions() {
			if name := strings.TrimPrefix(sym.Name, "main."); slices.Contains(names, name) {
				l := disasm.Decode(testenv.Must(img.Code(sym.Addr, sym.End())))
				check(t, name, l, new(Graph).Reset(l, img))
				found = true
			}
		}
		if !found {
			t.Error("no function to check")
		}
	})
}

func TestIndirectJumpsThatCloseNoLoop(t *testing.T) {
	for _, command := range cBuilds("straight.c", "-O2 -shared -fPIC", "-O2 -static -fno-pic") {
		eachGraph(t, []string{command}, []string{"bare", "framed", "twice"}, func(t *testing.T, name string, _ *disasm.Listing, g *Graph) {
			if len(g.cases) == 0 || len(g.Loops) > 0 {
				t.Errorf("%s: %d jumps with cases, and the loops %v", name, len(g.cases), g.Loops)
			}
		})
	}
}

func TestJumpTables(t *testing.T) {
	builds := [][]string{
		{"rustc -O --crate-type lib --emit obj -o switch.o $SRC/switch.rs", "gcc -shared -nostdlib switch.o -o prog"},
		{"go build -o prog $SRC/switch.go"},
		{"go build -buildmode=pie -o prog $SRC/switch.go"},
		{"env GOARCH=arm64 go build -o prog $SRC/switch.go"},
	}
	for _, command := range cBuilds("switch.c", "-O2 -shared -fPIC", "-O2 -static -fno-pic", "-O0 -shared -fPIC", "-O0 -static -fno-pic") {
		builds = append(builds, []string{command})
	}
	for _, commands := range builds {
		eachGraph(t, commands, []string{"checked", "masked", "unchecked", "threaded"}, checkSwitch)
	}
}

func checkSwitch(t *testing.T, name string, l *disasm.Listing, g *Graph) {
	t.Helper()
	// Only x86-64's and arm64's tables are read, and a table of bytes cannot be without its length.
	guessable := l.Arch != disasm.AMD64 && l.Arch != disasm.ARM64 || l.Arch == disasm.ARM64 && name == "unchecked"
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
