package samples

import (
	"encoding/binary"
	"math/bits"
	"strconv"
)

// A listing can have tens of millions of addresses, so these avoid fmt.

// appendAddress appends what %16x would, or with zeros set, %016x.
func appendAddress(dst []byte, addr uint64, zeros bool) []byte {
	high, low := hexDigits(uint32(addr>>32)), hexDigits(uint32(addr))
	if !zeros {
		const flip = ('0' ^ ' ') * 0x0101010101010101
		blank := uint(bits.LeadingZeros64(addr|1)) / 4 * 8
		high ^= flip &^ (^uint64(0) >> blank)
		low ^= flip &^ (^uint64(0) >> (max(blank, 64) - 64))
	}
	return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(dst, high), low)
}

// hexDigits spreads eight digits over the bytes of a word, and turns them all to text at once.
func hexDigits(n uint32) uint64 {
	const ones = 0x0101010101010101
	v := uint64(n)
	v = (v | v<<16) & 0x0000ffff0000ffff
	v = (v | v<<8) & 0x00ff00ff00ff00ff
	v = (v | v<<4) & (0x0f * ones)
	letters := (v + 6*ones) >> 4 & ones
	return v + '0'*ones + letters*('a'-'0'-10)
}

func appendHex(dst []byte, prefix string, n uint64) []byte {
	return strconv.AppendUint(append(dst, prefix...), n, 16)
}

func appendDecimal(dst []byte, prefix string, n uint64) []byte {
	return strconv.AppendUint(append(dst, prefix...), n, 10)
}

const blanks = "                                "

// appendRight appends n at the right of a column that is no wider than blanks.
func appendRight(dst []byte, n uint64, width int) []byte {
	digits := 1
	for rest := n; rest >= 10; rest /= 10 {
		digits++
	}
	return appendDecimal(dst, blanks[:max(0, width-digits)], n)
}

// appendSeconds appends a time with its whole seconds in a column, and six decimals or nine.
func appendSeconds(dst []byte, nanoseconds uint64, width int, nine bool) []byte {
	dst = appendRight(dst, nanoseconds/1e9, width)
	point := len(dst)
	// The leading 1 keeps the zeros, and gives way to the point.
	dst = strconv.AppendUint(dst, 1e9+nanoseconds%1e9, 10)
	if dst[point] = '.'; nine {
		return dst
	}
	return dst[:len(dst)-3]
}
