package listing

import (
	"bytes"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/hotasm/hotasm/disasm"
)

// Constant is the remark that an operand reads numbers that never change, or points at a string. It has one of them.
type Constant struct {
	// Floats or Integers are the lanes that are read, or just one if all are alike.
	Floats   []float64
	Single   bool // the floats have 32 bits
	Integers []uint64
	Text     string
	Cut      bool // the text goes on, or like Go's and Rust's has no end of its own
}

// Kind implements [Remark].
func (Constant) Kind() RemarkKind { return ConstantRemark }

// DeadEnd is the remark that a jump leads straight to a call that never returns, such as that of a failed check.
type DeadEnd struct{ Callee string }

// Kind implements [Remark].
func (DeadEnd) Kind() RemarkKind { return DeadEndRemark }

// longestText is the most bytes of a string that a remark holds. A vector register holds no more.
const longestText = 64

func (f *Function) constantRemark(i int) Remark {
	in := &f.Insts[i]
	if in.Ref != disasm.Operand || in.Flow != disasm.Next || f.Image.Constant == nil {
		return nil
	}
	data := f.Image.Constant(in.Target, longestText)
	if data == nil {
		return nil
	}
	e, known := f.Effects(i)
	switch width := int(e.Width); {
	case !known || e.Access == 0:
		return stringIn(data)
	case e.Access != disasm.Read || width == 0 || width > len(data):
		return nil
	case width > 8 && isText(data[:width]) && bytes.Count(data[:width], data[:1]) < width:
		return Constant{Text: string(data[:width])}
	}
	return f.numbersAt(in.Target, &e)
}

// stringIn returns the string that starts some data, unless it is too short to tell from a table of numbers.
func stringIn(data []byte) Remark {
	const shortest, shortestCut = 2, 8
	text, _, ended := bytes.Cut(data, []byte{0})
	if ended && len(text) >= shortest && isText(text) && len(text) == utf8.RuneCount(text) {
		return Constant{Text: string(text)}
	}
	if end := bytes.IndexFunc(text, isBinary); end >= 0 {
		text = text[:end]
	}
	if len(text) < shortestCut {
		return nil
	}
	return Constant{Text: string(text), Cut: !ended || data[len(text)] != 0}
}

func isText(data []byte) bool { return !bytes.ContainsFunc(data, isBinary) }

func isBinary(r rune) bool { return r == utf8.RuneError || !unicode.IsPrint(r) && !unicode.IsSpace(r) }

// numbersAt reads an operand. Instructions do not say how wide their lanes are, and a move not even whether it moves
// floats, so the bits decide: they are floats if they make numbers of an everyday size.
func (f *Function) numbersAt(addr disasm.Addr, e *disasm.Effects) Remark {
	width := int(e.Width)
	lanes := func(size int) []uint64 {
		values := f.Image.Table(addr, size, width/size)
		if same := slices.Compact(slices.Clone(values)); len(same) == 1 {
			return same
		}
		return values
	}
	doubles, singles := lanes(8), lanes(4)
	twins := width > 8 && len(singles) == 1 // which is rare in a double
	if e.Float || e.Class == disasm.Move && e.VectorWrites != 0 {
		certain := e.Float && !e.Packed && e.Class != disasm.Move
		if floats := floatsOf(doubles, math.Float64frombits, certain); floats != nil && !twins {
			return Constant{Floats: floats}
		}
		single := func(bits uint64) float64 { return float64(math.Float32frombits(uint32(bits))) }
		if floats := floatsOf(singles, single, certain); floats != nil && width != 8 {
			return Constant{Floats: floats, Single: true}
		}
	}
	if twins {
		return Constant{Integers: singles}
	}
	return Constant{Integers: lanes(min(width, 8))}
}

func floatsOf(lanes []uint64, convert func(uint64) float64, certain bool) (floats []float64) {
	const largest = 1e24
	for _, bits := range lanes {
		value := convert(bits)
		size := math.Abs(value)
		everyday := bits == 0 || size > 1/largest && size < largest
		if !everyday && !certain {
			return nil
		}
		floats = append(floats, value)
	}
	return floats
}

func (f *Function) deadEndRemark(i int) Remark {
	const lookAhead = 96 // bytes, in which a call's arguments are set up
	in := &f.Insts[i]
	if in.Flow != disasm.Jump || in.Ref != disasm.Branch || !in.Conditional {
		return nil
	}
	insts := f.Insts
	at, local := f.Graph().Target(i)
	if !local { // as in the function's cold part
		code, err := f.Image.Code(in.Target, in.Target+lookAhead)
		if err != nil {
			return nil
		}
		insts, at = disasm.Decode(code).Insts, 0
	}
	for _, next := range insts[at:] {
		if next.Flow == disasm.Call && next.Ref != disasm.NoRef {
			if callee := f.Entry.Target(next.Target).Name; neverReturns(callee) {
				return DeadEnd{callee}
			}
		}
		if next.Flow != disasm.Next || next.Addr-in.Target > lookAhead {
			break
		}
	}
	return nil
}

// neverReturns knows the functions of C, C++, Rust and Go's libraries that report a failure. Debug information says so
// only of some, and only where there is any.
func neverReturns(name string) bool {
	name, _, _ = strings.Cut(name, "@")
	return slices.Contains(deadEnds, name) ||
		slices.ContainsFunc(deadEndPrefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

var (
	deadEnds = []string{
		"abort", "exit", "_exit", "panic", "__assert_fail", "__stack_chk_fail", "__chk_fail", "__cxa_throw", "__cxa_rethrow",
		"__cxa_bad_cast", "_Unwind_Resume", "std::terminate", "runtime.gopanic", "runtime.throw", "runtime.fatal",
	}
	deadEndPrefixes = []string{
		"std::__throw_", "std::__glibcxx_assert_fail", "__cxa_throw_",
		"core::panicking::", "std::panicking::begin_panic", "core::cell::panic_", "core::slice::index::slice_",
		"core::str::slice_error_fail", "core::option::unwrap_failed", "core::option::expect_failed", "core::result::unwrap_failed",
		"alloc::alloc::handle_alloc_error", "alloc::raw_vec::handle_error", "alloc::raw_vec::capacity_overflow",
		"runtime.panicBounds", "runtime.panicIndex", "runtime.panicSlice", "runtime.panicdivide", "runtime.panicshift",
		"runtime.panicdottype", "runtime.panicunsafe", "runtime.panicmakeslice", "runtime.panicwrap", "runtime.goPanic",
	}
)
