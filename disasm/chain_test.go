package disasm_test

import (
	"debug/elf"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/hotasm/hotasm/disasm"
)

// picky is a backend that knows the instructions that start with certain bytes.
type picky struct {
	name     string
	knows    []byte
	length   int // if not zero, what it takes every instruction's length to be
	err      error
	listings int // how many it has been given
}

func (p *picky) Name() string { return p.name }

func (p *picky) Fill(listings []*disasm.Listing, _ disasm.Syntax) error {
	p.listings += len(listings)
	for _, l := range listings {
		if p.length > 0 {
			l.Recut(func([]byte, disasm.Addr) int { return p.length })
		}
		for i := range l.Insts {
			if in := &l.Insts[i]; !in.HasText() && in.Mode != disasm.Data && slices.Contains(p.knows, l.Encoding(i)[0]) {
				l.SetText(i, []byte("op\tof "+p.name))
			}
		}
	}
	return p.err
}

func wantChained(t *testing.T, l *disasm.Listing, want ...string) {
	t.Helper()
	var got []string
	for i := range l.Insts {
		mnemonic, operands := l.Text(i)
		got = append(got, fmt.Sprintf("%s: %s %s", l.Backend(i), mnemonic, operands))
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestChainFallsBackPerInstruction(t *testing.T) {
	failure := errors.New("broken")
	a, b := &picky{name: "a", knows: []byte{0x90}, err: failure}, &picky{name: "b", knows: []byte{0x90, 0xc3}}
	l := disasm.Decode(disasm.Code{
		Arch: disasm.AMD64, Bytes: []byte{0x90, 0xc3, 0x31, 0xc0, 0xeb, 0, 0x90, 2, 3, 4}, Marks: []disasm.Mark{{Addr: 6, Mode: disasm.Data}},
	})
	chain := disasm.Chain{Backends: []disasm.Backend{a, b}}
	if err := chain.Fill(l); !errors.Is(err, failure) || err.Error() != "a: broken" {
		t.Errorf("got error %v", err)
	}
	for range 300 { // filling again changes nothing
		_ = chain.Fill(l)
	}
	wantChained(t, l, "a: op of a", "b: op of b", "raw: .byte 0x31,0xc0", "raw: .byte 0xeb,0x00 # ", "raw: .byte 0x90,0x02,0x03,0x04")
}

func TestChainAsksOnlyWhereNeeded(t *testing.T) {
	a, b, c := &picky{name: "a", knows: []byte{0x90}}, &picky{name: "b", knows: []byte{0xc3}}, &picky{name: "c"}
	nop := disasm.Decode(disasm.Code{Arch: disasm.AMD64, Bytes: []byte{0x90, 1}, Marks: []disasm.Mark{{Addr: 1, Mode: disasm.Data}}})
	ret := disasm.Decode(disasm.Code{Arch: disasm.AMD64, Bytes: []byte{0xc3}})
	if err := (disasm.Chain{Backends: []disasm.Backend{a, b, c}}).Fill(nop, ret); err != nil {
		t.Fatal(err)
	}
	if a.listings != 2 || b.listings != 1 || c.listings != 0 {
		t.Errorf("the backends were given %d, %d and %d listings", a.listings, b.listings, c.listings)
	}
}

func TestFirstBackendToKnowAMachineCutsIt(t *testing.T) {
	chain := disasm.Chain{Backends: []disasm.Backend{
		&picky{name: "a", length: 1}, &picky{name: "b", length: 2, knows: []byte{1}}, &picky{name: "c", length: 3, knows: []byte{3}},
	}}
	code := disasm.Code{Bytes: []byte{1, 2, 3, 4, 5, 6}, Marks: []disasm.Mark{{Addr: 5, Mode: disasm.Data}}}
	code.Arch.Machine = elf.EM_68K
	unknown := disasm.Decode(code)
	code.Arch.Machine = elf.EM_MIPS
	words := disasm.Decode(code)
	if err := chain.Fill(unknown, words); err != nil {
		t.Fatal(err)
	}
	wantChained(t, unknown, "b: op of b", "c: op of c", "raw: .byte 0x05", "raw: .byte 0x06")
	wantChained(t, words, "b: op of b", "raw: .byte 0x05", "raw: .byte 0x06")
}
