package kernel

import (
	"errors"
	"strings"
	"testing"

	"github.com/hotasm/hotasm/internal/image"
)

func TestGenerated(t *testing.T) {
	sym := image.Symbol{Name: "bpf_trampoline_7", Addr: trampolineAt, Size: pageSize}
	none := func(*machine) {}
	const nop5 = "\x0f\x1f\x44\x00\x00"
	for _, c := range []struct {
		name    string
		install func(*machine)
		pokes   []Poke
		want    string // the code, or the start of the error
	}{
		{"kcore", (*machine).attachKcore, nil, trampoline},
		{"live", (*machine).boot, nil, trampoline},
		{"poked", none, []Poke{{trampolineAt, []byte(trampoline)}}, trampoline},
		{"poked in pieces", none, []Poke{{trampolineAt + 8, []byte(trampoline[8:])}, {trampolineAt, []byte(trampoline[:8])}, {trampolineAt + 99, []byte(nop5)}}, trampoline},
		{"patched later", none, []Poke{{trampolineAt, []byte(trampoline)}, {trampolineAt + 12, []byte(nop5)}}, trampoline[:12] + nop5 + trampoline[17:]},
		{"only patched", none, []Poke{{trampolineAt, []byte(nop5)}}, "unrecorded"},
		{"nothing", none, nil, "unrecorded"},
		{"another in its place", func(m *machine) { m.edit("kallsyms", "trampoline_7", "trampoline_8"); m.attachKcore() }, nil, "unrecorded ("},
		{"another boot", func(m *machine) { m.boot(); m.Address += 0x200000 }, nil, "unrecorded ("},
	} {
		t.Run(c.name, func(t *testing.T) {
			m := newMachine(t)
			c.install(m)
			k := m.open()
			code, err := k.Generated(sym, c.pokes, k.Symbol, errors.New("unrecorded")).Code(sym.Addr, sym.End())
			if err != nil && !strings.HasPrefix(err.Error(), c.want) || err == nil && string(code.Bytes) != c.want {
				t.Errorf("got % x, %v; want %q", code.Bytes, err, c.want)
			}
		})
	}
}
