package builtin

import (
	"strings"
	"sync"

	"golang.org/x/arch/arm64/arm64asm"

	"github.com/hotasm/hotasm/disasm/internal/form"
)

// arm64Coverage guards the table in which arm64asm records the formats that it has decoded. Only the SIMD
// instructions that arm64Table lacks come here, and only their decoding is locked, so workers seldom meet.
var arm64Coverage sync.Mutex

// spellSIMD has x/arch spell an Advanced SIMD instruction. Its decoders for PowerPC and s390x are not used: they
// accept reserved encodings, and initialising them costs every run half a millisecond.
func spellSIMD(b []byte, w word, enc []byte) []byte {
	structures := w.Is(0xbe000000, 0x0c000000)
	if !structures && !w.Is(0x0e000000, 0x0e000000) || w.Is(0x5e000000, 0x1e000000) { // the last is floating point
		return nil
	}
	arm64Coverage.Lock()
	inst, err := arm64asm.Decode(enc)
	arm64Coverage.Unlock()
	if err != nil {
		return nil
	}
	text := arm64asm.GNUSyntax(inst)
	if structures {
		text = strings.Replace(text, "],#", "], #", 1)
	} else if strings.HasPrefix(text, "fcm") && strings.HasSuffix(text, "#0") {
		text += ".0"
	}
	b = append(b, text...)
	form.EndMnemonic(b[len(b)-len(text):])
	return b
}
