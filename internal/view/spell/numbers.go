package spell

import (
	"encoding/binary"
	"math/bits"
	"strconv"
)

// A listing can have tens of millions of numbers, so these avoid fmt.

// AppendHex appends a number in hexadecimal. Every line has one, and this takes a third of strconv's time.
func AppendHex[T ~uint64](dst []byte, n T) []byte {
	digits := (bits.Len64(uint64(n)|1) + 3) / 4
	n <<= 64 - 4*digits
	end := len(dst) + digits
	dst = binary.BigEndian.AppendUint64(dst, hexDigits(uint32(n>>32)))
	if digits > 8 {
		dst = binary.BigEndian.AppendUint64(dst, hexDigits(uint32(n)))
	}
	return dst[:end]
}

// AppendWideHex appends what %16x would, or with zeros set, %016x.
func AppendWideHex(dst []byte, addr uint64, zeros bool) []byte {
	high, low := hexDigits(uint32(addr>>32)), hexDigits(uint32(addr))
	if !zeros {
		const flip = ('0' ^ ' ') * 0x0101010101010101
		blank := uint(bits.LeadingZeros64(addr|1)) / 4 * 8
		high ^= flip &^ (^uint64(0) >> blank)
		low ^= flip &^ (^uint64(0) >> (max(blank, 64) - 64))
	}
	return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(dst, high), low)
}

// hexDigits spreads the eight nibbles of n over the bytes of a word, and makes each a digit.
func hexDigits(n uint32) uint64 {
	const ones = 0x0101010101010101
	x := uint64(n)
	x = (x | x<<16) & 0x0000ffff0000ffff
	x = (x | x<<8) & 0x00ff00ff00ff00ff
	x = (x | x<<4) & (0x0f * ones)
	letters := (x + 6*ones) >> 4 & ones
	return x + '0'*ones + letters*('a'-'0'-10)
}

// AppendDecimal appends a number after a prefix.
func AppendDecimal(dst []byte, prefix string, n uint64) []byte {
	return strconv.AppendUint(append(dst, prefix...), n, 10)
}
