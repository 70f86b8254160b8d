package resolve

import (
	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/analysis/datatype"
	"github.com/hotasm/hotasm/internal/input"
)

// Skid says whether a sample is blamed on the instruction before the one that it was recorded at. An interrupt
// is taken once the slow instruction has finished, so it records the address of the next.
type Skid uint8

// The choices. A sample that the hardware marks exact is never moved.
const (
	SkidAuto Skid = iota // for timer events, where the distance is known to be one
	SkidNone
	SkidOne
)

// Shifts reports whether an event's samples are blamed on the instruction before.
func (s Skid) Shifts(trigger input.Trigger) bool {
	return s == SkidOne && trigger != input.Runtime || s == SkidAuto && trigger == input.Timer
}

// Cause returns the instruction to blame for a sample that was recorded at instruction i. It differs from i only
// where one instruction alone can have run before.
func (s Skid) Cause(b *Body, i int, trigger input.Trigger, exact bool) int {
	if exact || !s.Shifts(trigger) {
		return i
	}
	if previous, ok := b.Graph().Previous(i); ok {
		return previous
	}
	return i
}

// Blame is [Skid.Cause] for the figures of source lines, which also asks whether that instruction can be slow. One that
// cannot, where a branch leads, is where work starts again after a misprediction, so the branch is blamed.
func (s Skid) Blame(b *Body, i int, trigger input.Trigger, exact bool) int {
	cause := s.Cause(b, i, trigger, exact)
	if cause == i {
		return i
	}
	if b.blamed.at != i {
		b.blamed = blame{i, b.slowAt(cause)}
	}
	return b.blamed.cause
}

// blame is the last answer of [Skid.Blame], since the counts of an instruction come together. The first instruction
// is never asked about, as nothing is known to run before it.
type blame struct{ at, cause int }

// slowAt returns the instruction that was slow, given the one that ran last.
func (b *Body) slowAt(cause int) int {
	if b.CanBeSlow(cause) {
		return datatype.Fused(&b.Listing, b.Graph(), cause)
	}
	if branch, ok := b.Graph().Previous(cause); ok && b.Insts[branch].Flow == disasm.Jump && b.CanBeSlow(branch) {
		return branch
	}
	return cause
}

// CanBeSlow is false for an instruction that is known to take a cycle or so: simple work on registers, or a jump that
// always goes to one place.
func (b *Body) CanBeSlow(i int) bool {
	if in := &b.Insts[i]; in.Flow != disasm.Next {
		return in.Flow != disasm.Jump || in.Conditional || in.Ref != disasm.Branch
	}
	e, known := b.Effects(i)
	if !known || e.Access != 0 {
		return true
	}
	switch e.Class {
	case disasm.Nop, disasm.Move:
		return false
	case disasm.Add, disasm.Subtract, disasm.And, disasm.Xor, disasm.Logic, disasm.Shift, disasm.Compare, disasm.Choose:
		return e.Float
	}
	return e.Op != disasm.Address && e.Op != disasm.Narrow
}
