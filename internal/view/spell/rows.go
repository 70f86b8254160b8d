package spell

import (
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/profile"
)

// Value is what the columns of figures hold.
type Value uint8

// The kinds of value, in the order in which perf's browser goes through them.
const (
	Percent Value = iota
	Period
	Samples
)

// Title returns the heading of a column.
func (v Value) Title() string {
	return [...]string{Percent: "Percent", Samples: "Samples", Period: "Period"}[v]
}

// Width returns the width of a column, with the space before it.
func (v Value) Width() int { return [...]int{Percent: 8, Samples: 8, Period: 12}[v] }

// Append appends the figure for a cost that makes up a percentage.
func (v Value) Append(dst []byte, cost profile.Cost, percent float64) []byte {
	switch v {
	case Samples:
		return strconv.AppendUint(dst, cost.Samples, 10)
	case Period:
		return strconv.AppendUint(dst, cost.Period, 10)
	}
	return strconv.AppendFloat(dst, percent, 'f', 2, 64)
}

// AppendEncoding appends the bytes of instruction i, in a column that is wide enough for most.
func AppendEncoding(dst []byte, f *listing.Function, i int) []byte {
	const column = 22
	from, encoding := len(dst), f.Encoding(i)
	for b := range encoding {
		dst = append(hex.AppendEncode(dst, encoding[b:b+1]), ' ')
	}
	return AlignLeft(dst, from, column)
}

// AppendGap says what a listing leaves out, and its share of the samples.
func AppendGap(dst []byte, gap listing.Region, percent float64) []byte {
	dst = fmt.Appendf(dst, "... %d instruction", gap.End-gap.First)
	if gap.End-gap.First > 1 {
		dst = append(dst, 's')
	}
	if percent > 0 {
		dst = fmt.Appendf(dst, " with %.2f%%", percent)
	}
	return dst
}

// HasLabel reports whether an instruction that so many jumps lead to is labelled, at one of perf's offset levels.
func HasLabel(in *disasm.Inst, jumps int32, level int) bool {
	return jumps > 0 || level > 2 || level == 2 && in.Flow == disasm.Call
}

// NeedsOrigin reports whether a source line cannot be placed without [AppendOrigin].
func NeedsOrigin(f *listing.Function, frame *listing.SourceFrame) bool {
	return frame.Caller != nil || frame.File != f.Frames[0].File || strings.TrimSpace(frame.Text) == ""
}
