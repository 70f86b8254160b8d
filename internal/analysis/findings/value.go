package findings

import "slices"

// value is what an instruction computes in one pass through a region, what a place holds when the pass starts, or
// either of several where paths join.
type value struct {
	id     int      // counts the values of the pass
	inst   int      // -1 unless an instruction computes it
	source location // of a value that the pass starts with
	origin origin
	// operands is every value that it is made from: its inputs, the registers that locate a memory operand, and the flags.
	operands, inputs, address []*value
	flags                     *value
	divisor                   *value // of a division, unless it is in memory that is no cell
	// sum is the value in terms of others that are no sums. For one of those, it is the value itself.
	sum  sum
	self [1]term
	// pointer is the address of a memory operand, unless that is a cell.
	pointer *sum

	motion *motion // once it has been worked out
}

type origin uint8

const (
	computed origin = iota
	initial
	joined
	opaque // a call or an inner loop left it
)

// sum is a constant plus multiples of values.
type sum struct {
	terms    []term
	constant int64
}

type term struct {
	*value
	factor int64
}

// maxTerms is more than any address needs.
const maxTerms = 6

// plus returns s + other*factor.
func (s sum) plus(other sum, factor int64) sum {
	s.constant += other.constant * factor
	switch {
	case len(other.terms) == 0:
		return s
	case len(s.terms) == 0 && factor == 1:
		return sum{other.terms, s.constant}
	}
	s.terms = append(make([]term, 0, len(s.terms)+len(other.terms)), s.terms...)
	for _, t := range other.terms {
		at := slices.IndexFunc(s.terms, func(mine term) bool { return mine.value == t.value })
		if at < 0 {
			at = len(s.terms)
			s.terms = append(s.terms, term{value: t.value})
		}
		s.terms[at].factor += t.factor * factor
	}
	s.terms = slices.DeleteFunc(s.terms, func(t term) bool { return t.factor == 0 })
	return s
}

// parallels reports whether two sums differ by a constant.
func (s sum) parallels(other sum) bool {
	return len(s.terms) == len(other.terms) && !slices.ContainsFunc(s.terms, func(t term) bool { return !slices.Contains(other.terms, t) })
}

func (s sum) equals(other sum) bool { return s.constant == other.constant && s.parallels(other) }

// location numbers the general registers, the vectors, the flags, and then the cells.
type location int

const (
	firstVector = 32
	theFlags    = firstVector + 48
	firstCell   = theFlags + 1
	// maxCells keeps the work in proportion to the code.
	maxCells = 96
)

// cell is memory at a fixed distance from a value that no pass changes.
type cell struct {
	base   *value // nil for an absolute address
	offset int64
}

// state is what each location holds. One that is nil holds what it did at the start.
type state [firstCell + maxCells]*value
