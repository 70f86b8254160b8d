package samples

import (
	"strconv"

	"github.com/hotasm/hotasm/internal/view/spell"
)

func appendHex(dst []byte, prefix string, n uint64) []byte {
	return spell.AppendHex(append(dst, prefix...), n)
}

// appendRight appends n at the right of a column.
func appendRight(dst []byte, n uint64, width int) []byte {
	digits := 1
	for rest := n; rest >= 10; rest /= 10 {
		digits++
	}
	return strconv.AppendUint(spell.AppendBlanks(dst, width-digits), n, 10)
}

// appendSeconds appends a time with its whole seconds in a column, and six decimals or nine.
func appendSeconds(dst []byte, nanoseconds uint64, width int, nine bool) []byte {
	dst = appendRight(dst, nanoseconds/1e9, width)
	point := len(dst)
	// The leading 1 keeps the zeros, and gives way to the point.
	dst = strconv.AppendUint(dst, 1e9+nanoseconds%1e9, 10)
	dst[point] = '.'
	if nine {
		return dst
	}
	return dst[:len(dst)-3]
}
