package spell

import (
	"testing"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/resolve"
)

func TestNamesakes(t *testing.T) {
	spelling := &resolve.Names{Naming: image.Naming{Demangle: true}}
	program, library := &image.Image{Name: "/bin/program"}, &image.Image{Name: "/lib/libz.so"}
	cases := []struct {
		image        *image.Image
		addr         disasm.Addr
		symbol, want string
	}{
		{program, 0x10, "_Z3addi", "add(int)"},
		{program, 0x20, "_Z3addd", "add(double)"},
		{program, 0x30, "init", "init in program"},
		{library, 0x30, "init", "init in libz.so"},
		{program, 0x40, "hash", "hash at 40"},
		{program, 0x50, "hash", "hash at 50"},
		{program, 0x60, "_Z4onlyi", "only"},
		{program, 0x60, "_Z4onlyi", "only"},
	}
	var functions []*resolve.Function
	for _, c := range cases {
		functions = append(functions, spelling.Function(c.image, image.Symbol{Name: c.symbol, Addr: c.addr}))
	}
	names := NewNames(functions)
	for i, c := range cases {
		if got := names.Function(functions[i]); got != c.want {
			t.Errorf("%s is %q, want %q", c.symbol, got, c.want)
		}
	}
}
