package findings

import "slices"

// value is what an instruction computes in one pass through a region, what a place holds when the pass starts, or
// either of several where paths join.
type value struct {
	inst   int      // -1 unless an instruction computes it
	source location // of a value that the pass starts with
	origin origin
	// inputs is the operands, address the registers that locate a memory operand, and flags the condition.
	inputs, address []*value
	flags           *value
	divisor         *value // of a division, unless it is in memory that is no cell
	// sum is the value in terms of others that are no sums. For one of those, it is the value itself.
	sum sum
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

func newValue(o origin, inst int) *value {
	v := &value{origin: o, inst: inst}
	v.sum = sum{terms: []term{{v, 1}}}
	return v
}

// operands returns every value that v is made from.
func (v *value) operands() []*value {
	all := slices.Concat(v.inputs, v.address)
	if v.flags != nil {
		all = append(all, v.flags)
	}
	return all
}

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
	s.terms = slices.Clone(s.terms)
	s.constant += other.constant * factor
	for _, t := range other.terms {
		at := slices.IndexFunc(s.terms, func(mine term) bool { return mine.value == t.value })
		if at < 0 {
			at, s.terms = len(s.terms), append(s.terms, term{value: t.value})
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

// location is a register, the flags, or a cell: memory at a fixed distance from a value that no pass changes.
type location struct {
	number int    // of a register, or inMemory
	base   *value // of a cell, or nil for an absolute address
	offset int64
}

// The numbers of locations, after those of the general registers.
const (
	firstVector = 32
	theFlags    = firstVector + 48
	registers   = theFlags + 1
	inMemory    = -1
)

// state is what each location holds. One that is missing holds what it did at the start.
type state struct {
	regs  [registers]*value
	cells []cell
}

type cell struct {
	location
	*value
}

// maxCells keeps the work in proportion to the code.
const maxCells = 96

func (s *state) get(l location) *value {
	if l.number != inMemory {
		return s.regs[l.number]
	}
	for _, c := range s.cells {
		if c.location == l {
			return c.value
		}
	}
	return nil
}

func (s *state) set(l location, v *value) {
	if l.number != inMemory {
		s.regs[l.number] = v
		return
	}
	for n := range s.cells {
		if s.cells[n].location == l {
			s.cells[n].value = v
			return
		}
	}
	s.cells = append(s.cells, cell{l, v})
}
