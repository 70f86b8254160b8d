package main

import (
	"debug/elf"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/perfdata"
)

// program is a shared library that is never run. The addresses of its code are its offsets in the file.
type program struct {
	path         string
	id           perfdata.BuildID
	size         uint64
	functions    []elf.Symbol
	instructions []disasm.Inst
}

const prelude = `struct node { struct node *next; long key, hits; };
static inline __attribute__((always_inline)) long scale(long v) { return v * 31; }
static inline __attribute__((always_inline)) long mix(struct node *n, long v) {
	n->hits++;
	return scale(n->key) ^ v;
}
`

const functionsPerUnit = 100

// copies links one unit many times, which is much quicker than compiling as many.
func copies(dir string, units int, debug string) program {
	var c strings.Builder
	for i := range functionsPerUnit {
		fmt.Fprintf(&c, "struct s%d { struct node *head; long sum; };\n", i)
		fmt.Fprintf(&c, "__attribute__((used)) static void f%d(struct s%[1]d *s) {\n", i)
		fmt.Fprintf(&c, "\tfor (struct node *n = s->head; n; n = n->next)\n\t\ts->sum = mix(n, s->sum + %d);\n}\n", i)
	}
	return compile(dir, c.String(), units, "-O1", debug)
}

// oneFunction is like an interpreter: a loop around many cases, each with a loop and inlined calls. It is not
// optimised, since the compiler's own time would grow faster than the job.
func oneFunction(dir string, lines int) program {
	var c strings.Builder
	c.WriteString("long long_one(struct node *n, long v) {\n\tfor (; n; n = n->next) {\n")
	for i := range lines {
		fmt.Fprintf(&c, "\t\twhile (v %% 7 == %d) { if (!n->key) goto next; v = mix(n, v + %d); }\n", i%7, i)
	}
	c.WriteString("\tnext:;\n\t}\n\treturn v;\n}\n")
	return compile(dir, c.String(), 1, "-O0", "-g")
}

func compile(dir, source string, units int, flags ...string) program {
	p := program{path: filepath.Join(dir, "program"), id: "a build of this test"}
	check(os.WriteFile(filepath.Join(dir, "unit.c"), []byte(prelude+source), 0o644))
	run(dir, "gcc", append(flags, "-fPIC", "-c", "unit.c")...)
	link := []string{"-shared", "-nostdlib", fmt.Sprintf("-Wl,--build-id=0x%x", string(p.id)), "-o", p.path}
	run(dir, "gcc", append(link, slices.Repeat([]string{"unit.o"}, units)...)...)
	file := must(elf.Open(p.path))
	defer file.Close()
	text := file.Section(".text")
	p.size = text.Offset + text.Size
	p.functions = slices.DeleteFunc(must(file.Symbols()), func(s elf.Symbol) bool { return elf.ST_TYPE(s.Info) != elf.STT_FUNC || s.Size == 0 })
	code := disasm.Code{Arch: disasm.AMD64, Addr: disasm.Addr(text.Addr), Bytes: must(text.Data())}
	p.instructions = disasm.Decode(code).Insts
	return p
}
