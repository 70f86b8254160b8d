// Package printable keeps text that came from a file from acting on a terminal.
package printable

import (
	"encoding/binary"
	"strconv"
	"unicode"
	"unicode/utf8"
)

// String returns s with control characters, changes of writing direction and invalid bytes escaped.
func String(s string) string {
	if plain(s) {
		return s
	}
	return string(Append(nil, s))
}

// Append appends [String] of s.
func Append(dst []byte, s string) []byte {
	if plain(s) {
		return append(dst, s...)
	}
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		if r == utf8.RuneError && size == 1 || unicode.IsControl(r) || r > unicode.MaxASCII && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			quoted := strconv.QuoteToASCII(s[:size])
			dst = append(dst, quoted[1:len(quoted)-1]...)
		} else {
			dst = append(dst, s[:size]...)
		}
		s = s[size:]
	}
	return dst
}

// plain reports whether s is all printable ASCII. Listings repeat long C++ names, so it takes eight bytes at a step:
// a byte's top bit ends up set if it was set, or if adding one or taking away a space carries into it.
func plain(s string) bool {
	const ones = 0x0101010101010101
	var flags uint64
	for ; len(s) >= 8; s = s[8:] {
		word := binary.LittleEndian.Uint64([]byte(s[:8]))
		flags |= word | (word + ones) | (word - ' '*ones)
	}
	for i := range len(s) {
		flags |= uint64(s[i] | (s[i] + 1) | (s[i] - ' '))
	}
	return flags&(0x80*ones) == 0
}
