package resolve_test

import (
	"testing"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/resolve"
)

func TestSamplesDoNotCutPatchedCode(t *testing.T) {
	const nop5, ret = "\x0f\x1f\x44\x00\x00", "\xc3"
	code := disasm.Code{Arch: disasm.AMD64, Bytes: []byte(nop5 + ret)}
	for _, patched := range []bool{false, true} {
		img := &image.Image{Text: image.Memory(code), Patched: func(disasm.Addr) bool { return patched }}
		f := &resolve.Function{Image: img, Symbol: image.Symbol{Size: uint64(len(code.Bytes))}}
		var b resolve.Body
		err := b.Decode(f, []disasm.Addr{3})
		if err != nil || b.Begins(3) == patched {
			t.Errorf("patched is %t: got %+v, %v", patched, b.Insts, err)
		}
	}
}
