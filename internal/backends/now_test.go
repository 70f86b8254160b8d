package backends

import (
	"debug/elf"
	"testing"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/disasm/builtin"
	"github.com/hotasm/hotasm/disasm/objdump"
)

func TestFillNowLeavesWhatNeedsObjdump(t *testing.T) {
	known := disasm.Code{Arch: disasm.AMD64, Bytes: []byte{0x90}}
	declined := disasm.Code{Arch: disasm.Arch{Machine: elf.EM_SPARCV9}, Bytes: []byte{1, 0, 0, 0}}
	for _, c := range []struct {
		name     string
		backends []disasm.Backend
		code     disasm.Code
		done     bool
	}{
		{"code that is known", []disasm.Backend{builtin.Backend{}, &objdump.Backend{}}, known, true},
		{"code that is declined", []disasm.Backend{builtin.Backend{}, &objdump.Backend{}}, declined, false},
		{"objdump first", []disasm.Backend{&objdump.Backend{}, builtin.Backend{}}, known, false},
		{"no objdump", []disasm.Backend{builtin.Backend{}}, declined, true},
	} {
		l := disasm.Decode(c.code)
		done, err := FillNow(disasm.Chain{Backends: c.backends}, l)
		if done != c.done || err != nil {
			t.Errorf("%s: got %v, %v", c.name, done, err)
		}
		for i, in := range l.Insts {
			if in.HasText() != c.done {
				t.Errorf("%s: instruction %d has the text %q", c.name, i, l.Assembly(i))
			}
		}
	}
}
