// Package printable keeps text that came from a file from acting on a terminal.
package printable

import (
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
		if r == utf8.RuneError && size == 1 || unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			quoted := strconv.QuoteToASCII(s[:size])
			dst = append(dst, quoted[1:len(quoted)-1]...)
		} else {
			dst = append(dst, s[:size]...)
		}
		s = s[size:]
	}
	return dst
}

func plain(s string) bool {
	for i := range len(s) {
		if s[i]-' ' > '~'-' ' {
			return false
		}
	}
	return true
}
