// Package bitfield reads the fields of an instruction word. It knows no instruction set. Bits are numbered from
// the least significant, also for the architectures whose manuals count the other way.
package bitfield

// Word is an instruction of up to eight bytes.
type Word uint64

// Is reports whether the bits under mask have the given value.
func (w Word) Is(mask, value Word) bool { return w&mask == value }

// Bit reports whether bit n is set.
func (w Word) Bit(n uint) bool { return w>>n&1 != 0 }

// U returns the unsigned field of width bits whose lowest bit is low.
func (w Word) U(low, width uint) int64 { return int64(w >> low & (1<<width - 1)) }

// S returns the signed field of width bits whose lowest bit is low.
func (w Word) S(low, width uint) int64 { return int64(w<<(64-low-width)) >> (64 - width) }

// Top48 puts up to six big-endian bytes at the top of 48 bits, so that a field lies at the same place whatever
// the instruction's length.
func Top48(b []byte) (w Word) {
	for _, c := range b {
		w = w<<8 | Word(c)
	}
	return w << (48 - 8*len(b))
}
