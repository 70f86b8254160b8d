package backends

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/hotasm/hotasm/disasm"
)

func TestOrder(t *testing.T) {
	for _, c := range []struct {
		opts Options
		want string
	}{
		{Options{}, "builtin capstone llvm libasm objdump"},
		{Options{Order: []string{" "}}, "builtin capstone llvm libasm objdump"},
		{Options{Order: []string{" LLVM ", "Builtin\r", "llvm", ""}}, "llvm builtin"},
		{Options{Objdump: "od", ObjdumpFirst: true}, "objdump builtin capstone llvm libasm"},
		{Options{Objdump: "od", ObjdumpFirst: true, Order: []string{"capstone"}}, "objdump capstone"},
	} {
		chain, err := Chain(c.opts)
		var names []string
		for _, backend := range chain.Backends {
			names = append(names, backend.Name())
		}
		if got := strings.Join(names, " "); got != c.want || err != nil {
			t.Errorf("%+v: got %q, %v; want %q", c.opts, got, err, c.want)
		}
	}
}

func TestUnknownName(t *testing.T) {
	_, err := Chain(Options{Order: []string{"llvm", "zydis"}})
	if want := `unknown disassembler "zydis": the known ones are builtin, capstone, llvm, libasm, objdump`; err == nil || err.Error() != want {
		t.Errorf("got %v", err)
	}
}

func TestNoFallbackLoadsNoLibrary(t *testing.T) {
	chain, err := Chain(Options{})
	if err != nil {
		t.Fatal(err)
	}
	if err := chain.Fill(disasm.Decode(disasm.Code{Arch: disasm.AMD64, Bytes: []byte{0x48, 0x01, 0xd8, 0xc3}})); err != nil {
		t.Fatal(err)
	}
	maps, err := os.ReadFile("/proc/self/maps")
	if err != nil {
		t.Skip(err)
	}
	if strings.Contains(string(maps), "libcapstone") || strings.Contains(string(maps), "libLLVM") {
		t.Errorf("a library is loaded:\n%s", maps)
	}
}

func TestSurveyOfABareMachine(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	t.Setenv("HOTASM_LIBCAPSTONE", "missing.so")
	t.Setenv("HOTASM_LIBLLVM", "missing.so")
	statuses := Survey(Options{})
	if s := statuses[0]; !s.Found || !slices.Contains(s.Archs, "x86_64") || slices.Contains(s.Archs, "68k") {
		t.Errorf("got %+v", s)
	}
	for i, want := range []string{"HOTASM_LIBCAPSTONE", "HOTASM_LIBLLVM", "-tags libasm", "binutils"} {
		s := statuses[i+1]
		if static := i < 2 && strings.Contains(s.Remedy, "nodlopen"); static || s.Name == "libasm" && s.Found {
			continue
		}
		if s.Found || !strings.Contains(s.Remedy, want) {
			t.Errorf("got %+v, want a remedy with %q", s, want)
		}
	}
}
