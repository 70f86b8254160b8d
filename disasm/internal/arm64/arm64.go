// Package arm64 decodes the operands that both an instruction's effects and its text need.
package arm64

import (
	"math"
	"math/bits"

	"github.com/hotasm/hotasm/disasm/internal/bitfield"
)

// RegisterMask has a one for each bit of the registers, W or X, that an instruction works on.
func RegisterMask(w bitfield.Word) uint64 { return math.MaxUint64 >> (32 - 32*w.U(31, 1)) }

// BitmaskImmediate returns the immediate of a logical instruction: a run of ones, repeated and rotated. It is not ok if
// the encoding is reserved.
func BitmaskImmediate(w bitfield.Word) (value uint64, ok bool) {
	n, immr, imms := w.U(22, 1), w.U(16, 6), w.U(10, 6)
	size := int64(1) << bits.Len64(uint64(n<<6|imms^63)) >> 1
	ones := imms&(size-1) + 1
	if size < 2 || ones == size || size == 64 && !w.Bit(31) {
		return 0, false
	}
	value = 1<<ones - 1
	for ; size < 64; size *= 2 {
		value |= value << size
	}
	return bits.RotateLeft64(value, -int(immr)) & RegisterMask(w), true
}
