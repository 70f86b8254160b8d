package elf

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/debuginfo"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/testenv"
	"github.com/hotasm/hotasm/internal/unwind"
)

func buildGo(t testing.TB, flags ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "goprogram")
	testenv.Run(t, "go", append(append([]string{"build", "-buildvcs=false", "-o", path}, flags...), "./testdata/goprogram")...)
	return path
}

// framesOf spells out a span's inlined calls, innermost first.
func framesOf(s debuginfo.Span) string {
	var text strings.Builder
	for pos, scope := s.Pos, s.Scope; scope != nil && pos.File != nil; pos, scope = scope.Call, scope.Caller {
		fmt.Fprintf(&text, "%s %s:%d; ", scope.Name, filepath.Base(pos.File.Path), pos.Line)
	}
	return text.String()
}

func TestStrippedGo(t *testing.T) {
	for _, flags := range []string{"-buildmode=exe", "-buildmode=pie", "-buildmode=pie -ldflags=-linkmode=external"} {
		t.Run(flags, func(t *testing.T) {
			if strings.Contains(flags, "external") {
				testenv.Tool(t, "gcc")
				t.Setenv("CGO_ENABLED", "1")
			}
			path := buildGo(t, strings.Fields(flags)...)
			_, whole := open(t, path)
			_, img := open(t, strip(t, path))
			same := 0
			for _, want := range whole.Functions() {
				got, _ := img.Function(want.Addr)
				if got == want {
					same++
				} else if strings.HasPrefix(want.Name, "main.") {
					t.Errorf("got %v, want %v", got, want)
				}
			}
			// The symbol table spells some names otherwise, such as those of assembly functions.
			if n := len(whole.Functions()); same < n*3/4 {
				t.Errorf("only %d of %d functions are the same", same, n)
			}

			deepest := 0
			main := function(t, img, "main.main")
			for addr := main.Addr; addr < main.End(); addr++ {
				got, _ := img.Spans(addr, addr+1)
				want, _ := whole.DWARF().Spans(addr, addr+1)
				if len(got) != 1 || len(want) != 1 || framesOf(got[0]) != framesOf(want[0]) {
					t.Fatalf("%#x: got %v, but DWARF has %v", addr, got, want)
				}
				deepest = max(deepest, strings.Count(framesOf(got[0]), ";"))
			}
			if deepest != 3 {
				t.Errorf("the deepest instruction has %d frames, want 3", deepest)
			}
			if flags == "-buildmode=exe" {
				checkAgainstAddr2line(t, path, img)
			}
		})
	}
}

func TestMentionsHasTheNamesOfTheSpans(t *testing.T) {
	for word, path := range map[string]string{"inner": buildGo(t), "mix": workload("x86_64")} {
		_, img := open(t, path)
		hosts := 0
		for _, f := range img.Functions() {
			spans, _ := img.Spans(f.Addr, f.End())
			names := map[string]bool{}
			for _, s := range spans {
				for scope := s.Scope; scope != nil; scope = scope.Caller {
					names[scope.Name] = true
				}
			}
			for name := range names {
				if !img.Mentions(f, name) {
					t.Errorf("%s has %s, and does not mention it", f.Name, name)
				}
			}
			if img.Mentions(f, word) {
				hosts++
			}
		}
		if hosts == 0 || 2*hosts > len(img.Functions()) {
			t.Errorf("%d of %d functions mention %s", hosts, len(img.Functions()), word)
		}
	}
}

func TestDebugFrameIsReadOnlyForC(t *testing.T) {
	testenv.Tool(t, "gcc")
	t.Setenv("CGO_ENABLED", "1")
	t.Setenv("CGO_CFLAGS_ALLOW", "-fno-unwind-tables")
	path := filepath.Join(t.TempDir(), "cgoprogram")
	testenv.Run(t, "go", "build", "-buildvcs=false", "-o", path, "./testdata/cgoprogram")
	_, img := open(t, path)
	r := img.Rules.(*rules)
	read := false
	r.debugFrame = func() *unwind.CFI {
		read = true
		return r.readDebugFrame()
	}

	strays := 0
	for _, f := range img.NamedFunctions() {
		if !strings.HasPrefix(f.Name, "runtime.gc") {
			continue
		}
		if _, ok := r.Rule(f.End()); !ok {
			strays++
		}
	}
	if strays == 0 || read {
		t.Errorf("after %d addresses between Go functions, whether it was read is %t", strays, read)
	}
	if _, ok := r.Rule(function(t, img, "twice").Addr); !ok || !read {
		t.Error("the C function has no rule from it")
	}
}

func TestDefinedIn(t *testing.T) {
	for _, c := range []struct{ path, function, file string }{
		{buildGo(t), "main.main", "main.go"},
		{workload("x86_64"), "hash_loop", "workload.c"},
	} {
		_, img := open(t, c.path)
		if got := img.DefinedIn(function(t, img, c.function)); got == nil || filepath.Base(got.Path) != c.file {
			t.Errorf("%s is defined in %v, want %s", c.function, got, c.file)
		}
	}
}

func checkAgainstAddr2line(t *testing.T, path string, img *image.Image) {
	t.Helper()
	var input strings.Builder
	var got []string
	for _, f := range img.Functions() {
		spans, _ := img.Spans(f.Addr, f.End())
		for i := 0; i < len(spans); i += 7 {
			fmt.Fprintf(&input, "%#x\n", uint64(spans[i].End-1))
			got = append(got, f.Name, fmt.Sprintf("%s:%d", spans[i].File.Path, spans[i].Line))
		}
	}
	cmd := exec.CommandContext(t.Context(), "go", "tool", "addr2line", path)
	cmd.Stdin = strings.NewReader(input.String())
	out, err := cmd.Output()
	want := strings.Split(strings.TrimSpace(string(out)), "\n")
	if err != nil || len(want) != len(got) || len(got) < 1000 {
		t.Fatalf("got %d lines, and addr2line %d: %v", len(got), len(want), err)
	}
	for i := range want {
		if got[i] != want[i] {
			t.Fatalf("got %s, want %s", got[i], want[i])
		}
	}
}

func FuzzGoTable(f *testing.F) {
	e := encoding{wide: true}
	seed := make([]byte, 72+16+64)
	for at, v := range map[int]uint64{0: go120Magic | 1<<48 | 8<<56, 8: 1, 32: 72, 40: 72, 48: 72, 56: 144, 64: 72, 72: 16 << 32, 80: 64, 104: 1<<32 | 1, 112: 3<<32 | 1} {
		e.put(seed[at:at+8], v)
	}
	copy(seed[145:], []byte{2, 8, 4, 8, 0})
	f.Add(seed)
	f.Fuzz(func(t *testing.T, data []byte) {
		table := parseGoTable(e, data)
		if table == nil {
			return
		}
		table.funcData = data
		table.appendEntries(nil, 0)
		var at disasm.Addr
		for _, s := range table.spans(0, 1<<40) {
			if s.Start < at || s.End <= s.Start {
				t.Fatalf("the span %v is out of order", s)
			}
			at = s.End
			framesOf(s)
			table.frame(s.Start)
		}
	})
}
