package samples

import (
	"encoding/binary"
	"math/bits"
	"strconv"

	"github.com/hotasm/hotasm/internal/view/spell"
)

func appendHex(dst []byte, prefix string, n uint64) []byte {
	return spell.AppendHex(append(dst, prefix...), n)
}

// appendRight appends n at the right of a column.
func appendRight(dst []byte, n uint64, width int) []byte {
	if n >= 1e8 {
		var room [20]byte
		digits := strconv.AppendUint(room[:0], n, 10)
		return append(spell.AppendBlanks(dst, width-len(digits)), digits...)
	}
	digits := eightDigits(uint32(n))
	unused := bits.TrailingZeros64(digits&^zeros|1<<56) / 8
	dst = spell.AppendBlanks(dst, width-(8-unused))
	return binary.LittleEndian.AppendUint64(dst, digits>>(8*unused))[:len(dst)+8-unused]
}

// appendSeconds appends a time with its whole seconds in a column, and six decimals or nine.
func appendSeconds(dst []byte, nanoseconds uint64, width int, nine bool) []byte {
	fraction := uint32(nanoseconds % 1e9)
	dst = append(appendRight(dst, nanoseconds/1e9, width), '.', '0'+byte(fraction/1e8))
	dst = binary.LittleEndian.AppendUint64(dst, eightDigits(fraction%1e8))
	if nine {
		return dst
	}
	return dst[:len(dst)-3]
}

const zeros = '0' * 0x0101010101010101

// eightDigits returns what %08d would, with the first digit in the lowest byte. It cuts the number into two lanes, then
// four, then eight, dividing all the lanes of a word with one multiplication.
func eightDigits(n uint32) uint64 {
	fours := uint64(n/1e4) | uint64(n%1e4)<<32
	hundreds := fours * 10486 >> 20 & 0x0000007f0000007f
	twos := hundreds | (fours-100*hundreds)<<16
	tens := twos * 103 >> 10 & 0x000f000f000f000f
	return tens | (twos-10*tens)<<8 | zeros
}
