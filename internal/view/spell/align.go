package spell

import "slices"

const blanks = "                                "

// AppendBlanks appends n spaces, or none if n is negative.
func AppendBlanks(dst []byte, n int) []byte {
	for ; n > 0; n -= len(blanks) {
		dst = append(dst, blanks[:min(n, len(blanks))]...)
	}
	return dst
}

// AlignRight moves dst[from:] to the right of a field of at most 32 columns.
func AlignRight(dst []byte, from, width int) []byte {
	if short := width - (len(dst) - from); short > 0 {
		return slices.Insert(dst, from, []byte(blanks[:short])...)
	}
	return dst
}

// AlignLeft fills the field that starts at dst[from].
func AlignLeft(dst []byte, from, width int) []byte { return AppendBlanks(dst, width-(len(dst)-from)) }
