package perf

import (
	"math"
	"math/rand/v2"

	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/input"
)

// A space is a set of mappings that do not overlap, and nil is the empty one. It is a treap that is never changed:
// a new mapping makes a new space that shares all but a logarithmic part with the old one. So a fork copies a
// pointer, and workers read past states without locks.
type space struct {
	mapping
	left, right *space
	priority    uint32
}

type mapping struct {
	start, end uint64
	object     *input.Object
	bias       uint64 // an address plus this is its offset in the object
	code       bool   // set in a process, for one that is executable
}

// newMapping clips a mapping that would wrap around, as old versions of perf give the kernel.
func newMapping(start, size uint64, object *input.Object, offset uint64) mapping {
	return mapping{start: start, end: start + min(size, math.MaxUint64-start), object: object, bias: offset - start}
}

// over returns the mapping cut or stretched to other bounds.
func (m mapping) over(start, end uint64) mapping {
	m.start, m.end = start, end
	return m
}

func (m *mapping) holds(addr uint64) bool { return addr-m.start < m.end-m.start }

func (m *mapping) site(addr uint64) input.Site {
	return input.Site{Object: m.object, Offset: image.Offset(addr + m.bias)}
}

func (s *space) find(addr uint64) *mapping {
	for s != nil {
		if s.holds(addr) {
			return &s.mapping
		}
		next := s.right
		if addr < s.start {
			next = s.left
		}
		s = next
	}
	return nil
}

// first returns the lowest mapping that overlaps another, or nil.
func (s *space) first(m mapping) (found *mapping) {
	for s != nil {
		if s.end <= m.start {
			s = s.right
			continue
		}
		if s.start < m.end {
			found = &s.mapping
		}
		s = s.left
	}
	return found
}

// with adds a mapping, which cuts or splits those that it overlaps. One with no object leaves a hole.
func (s *space) with(m mapping) *space {
	if old := s.find(m.start); m.start == m.end || old != nil && old.end >= m.end && old.object == m.object && old.bias == m.bias && old.code == m.code {
		return s
	}
	above := s.from(m.end)
	if cut := s.find(m.end); cut != nil && cut.start < m.end {
		above = join(leaf(cut.over(m.end, cut.end)), above)
	}
	if m.object != nil {
		above = join(leaf(m), above)
	}
	return join(s.below(m.start), above)
}

func leaf(m mapping) *space { return &space{mapping: m, priority: rand.Uint32()} }

func (s *space) over(left, right *space) *space {
	if left == s.left && right == s.right {
		return s
	}
	return &space{s.mapping, left, right, s.priority}
}

// below returns what lies before an address.
func (s *space) below(addr uint64) *space {
	switch {
	case s == nil:
		return nil
	case s.start >= addr:
		return s.left.below(addr)
	case s.end > addr:
		return &space{s.mapping.over(s.start, addr), s.left, nil, s.priority}
	}
	return s.over(s.left, s.right.below(addr))
}

// from returns the mappings that start at an address or after it.
func (s *space) from(addr uint64) *space {
	switch {
	case s == nil:
		return nil
	case s.start < addr:
		return s.right.from(addr)
	}
	return s.over(s.left.from(addr), s.right)
}

// join needs all of low to lie before all of high.
func join(low, high *space) *space {
	switch {
	case low == nil:
		return high
	case high == nil:
		return low
	case low.priority > high.priority:
		return low.over(low.left, join(low.right, high))
	}
	return high.over(join(low, high.left), high.right)
}
