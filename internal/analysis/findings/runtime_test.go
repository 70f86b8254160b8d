package findings

import (
	"fmt"
	"slices"
	"testing"

	"github.com/hotasm/hotasm/disasm"
)

func TestAllocatorNames(t *testing.T) {
	for name, want := range map[string]string{
		"cfree@GLIBC_2.2.5": "free", "__GI___libc_free": "free", "_int_free_chunk": "free", "_int_malloc": "malloc",
		"malloc@plt": "malloc", "unlink_chunk.constprop.0": "unlink_chunk", "operator new(unsigned long)": "operator new",
		"__rustc::__rust_alloc_zeroed": "__rust_alloc_zeroed", "__rustc::__rust_no_alloc_shim_is_unstable_v2": "",
		"__rustc::__rust_alloc_error_handler": "", "freeze": "",
	} {
		if got := allocatorName(name); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

// flatProgram has some functions that each call malloc in a loop, with as many samples as malloc has under them all.
// It returns how many of them were read, and its findings.
func flatProgram(functions int, chains bool, lineOf func(function int) int) (read int, found []string) {
	const loop = "\xe8\x00\x10\x00\x00\xeb\xf9" // call; jmp
	malloc := &Function{Name: "malloc", Image: "libc", Load: func() *Code { return nil }}
	lines := map[*Function]int{}
	reads := make([]bool, functions)
	p := Profile{Own: func(p Point) bool { return p.Function != malloc }}
	p.Line = func(p Point) Line { return Line{p.Function.Name, "f.cc", lines[p.Function]} }
	for n := range functions {
		f := &Function{Name: fmt.Sprintf("f<%d>", n), Load: func() *Code {
			reads[n] = true
			code := newProgram(disasm.AMD64, []byte(loop)).Code
			code.Callee = func(int) *Function { return malloc }
			return code
		}}
		lines[f] = lineOf(n)
		inside := Stack{Point: Point{Function: malloc}}
		if chains {
			inside.Caller = &Stack{Point: Point{f, 4}}
		}
		p.Samples = append(p.Samples, Sample{Stack: Stack{Point: Point{f, 5}}, Count: 10, Weight: 10}, Sample{Stack: inside, Count: 10, Weight: 10})
	}
	for _, f := range Explain(&p) {
		found = append(found, fmt.Sprintf("%s %s %s:%d %d", f.Kind, f.Confidence, f.Line.Function, f.Line.Number, f.Count))
	}
	return len(slices.DeleteFunc(reads, func(read bool) bool { return !read })), found
}

// TestLibraryWithNoChain wants a library's atomic update to be charged to the one call that can have led to it.
func TestLibraryWithNoChain(t *testing.T) {
	library := assemble(t, disasm.AMD64, "lock decl (%rdi); ret @90")
	library.function.Name = "__pthread_spin_lock"
	p := assemble(t, disasm.AMD64, "1: nop; call 2f; jmp 1b @10; 2:")
	p.Callee = func(int) *Function { return &Function{Name: "pthread_spin_lock@plt"} }
	p.function.Image = "program"
	p.Own = func(at Point) bool { return at.Function == p.function }
	p.Samples = append(p.Samples, library.Samples...)
	if f := Explain(&p.Profile)[0]; f.Kind != "atomic" || f.Confidence != Likely || f.Origin != (Point{p.function, 1}) {
		t.Errorf("got %+v", f)
	}
}

func TestAllocationIsAccountedFor(t *testing.T) {
	distinct := func(function int) int { return 1 + function }
	for name, c := range map[string]struct {
		functions int
		chains    bool
		lineOf    func(int) int
		read      int
		want      string
	}{
		"one caller":            {1, true, distinct, 1, "allocation certain f<0>:1 10"},
		"one suspect":           {1, false, distinct, 1, "allocation likely f<0>:1 10"},
		"many suspects":         {50, false, distinct, 50, "allocation certain [various callers]:0 500"},
		"many lines":            {1000, true, distinct, 0, "allocation certain [various callers]:0 10000"},
		"copies of a template ": {1000, true, func(int) int { return 7 }, 0, "allocation certain f<0>:7 10000"},
	} {
		read, found := flatProgram(c.functions, c.chains, c.lineOf)
		if read != c.read || !slices.Equal(found, []string{c.want}) {
			t.Errorf("%s: read %d functions and found %q, want %d and %q", name, read, found, c.read, c.want)
		}
	}
}
