package findings

import (
	"math"
	"slices"

	"github.com/hotasm/hotasm/disasm"
)

// motion is how a value changes from one pass to the next.
type motion struct {
	pace pace
	// step is what a regular value moves by, if that is known.
	step  int64
	known bool
}

type pace uint8

const (
	fixed pace = iota
	regular
	irregular // it depends on data, or on the path taken
)

var (
	still     = motion{known: true}
	wandering = motion{pace: irregular}
)

func (p *pass) motionOfSum(s sum) motion {
	total := still
	for _, t := range s.terms {
		m := p.motionOfTerm(t.value)
		total.pace = max(total.pace, m.pace)
		total.step += m.step * t.factor
		total.known = total.known && m.known
	}
	return total
}

func (p *pass) motionOf(v *value) motion { return p.motionOfSum(v.sum) }

// motionOfTerm is for a value that is no sum of others.
func (p *pass) motionOfTerm(v *value) motion {
	if v.motion == nil {
		v.motion = &wandering // for what turns out to depend on itself
		m := p.deriveMotion(v)
		v.motion = &m
	}
	return *v.motion
}

func (p *pass) deriveMotion(v *value) motion {
	switch {
	case v.origin == initial && v.source == location(p.sp):
		return still
	case v.origin == initial && p.isLoop():
		return p.induction(v)
	case v.origin != computed:
		return wandering
	}
	e := &p.effects[v.inst]
	var moving []*value
	for _, in := range v.operands {
		switch p.motionOf(in).pace {
		case irregular:
			return wandering
		case regular:
			moving = append(moving, in)
		case fixed:
		}
	}
	switch {
	case len(moving) == 0 && !e.Atomic:
		return still
	case v.pointer != nil:
		return wandering
	case e.Op == disasm.Product && len(moving) == 1 && len(v.inputs) == 2:
		other := v.inputs[1-slices.Index(v.inputs, moving[0])]
		m := p.motionOf(moving[0])
		factor, known := p.amount(other.sum)
		return motion{regular, m.step * factor, m.known && known}
	case e.Class == disasm.Compare && !e.ReadsFlags:
		return motion{pace: regular}
	}
	return wandering
}

// induction is the motion of a value that the pass starts with.
func (p *pass) induction(v *value) motion {
	if !p.changes(v.source) {
		return still
	}
	end := p.ends[v.source].sum
	if !slices.Contains(end.terms, term{v, 1}) {
		return p.follower(end)
	}
	step := end.plus(v.sum, -1)
	if p.motionOfSum(step).pace != fixed {
		return wandering
	}
	n, known := p.amount(step)
	return motion{regular, n, known}
}

// follower is the motion of a value that the last pass worked out from others.
func (p *pass) follower(end sum) motion {
	if m := p.motionOfSum(end); m.pace == regular {
		return m
	}
	return wandering
}

// amount returns a sum that no pass changes, from the sampled registers if it is no constant.
func (p *pass) amount(s sum) (int64, bool) {
	total := s.constant
	for _, t := range s.terms {
		reg := disasm.Reg(t.source)
		if t.origin != initial || reg >= firstVector || p.written.Has(reg) {
			return 0, false
		}
		n, ok := p.usualValue(reg)
		if !ok {
			return 0, false
		}
		total += n * t.factor
	}
	return total, true
}

// unbounded is the span of what may be anywhere.
const unbounded = math.MaxInt32

// span returns how far apart the values of a sum can be, going by masks and the widths of its terms.
func (p *pass) span(s sum) int64 {
	var total int64
	for _, t := range s.terms {
		factor := min(max(t.factor, -t.factor), unbounded)
		total = min(total+factor*p.termSpan(t.value), unbounded)
	}
	return total
}

func (p *pass) termSpan(v *value) int64 {
	if p.motionOfTerm(v).pace == fixed {
		return 0
	}
	if v.origin != computed {
		return unbounded
	}
	switch e := &p.effects[v.inst]; {
	case e.Class == disasm.And && e.HasImmediate && e.Immediate >= 0:
		return min(e.Immediate, unbounded)
	case e.Class == disasm.And:
		for _, in := range v.inputs {
			if mask, ok := p.amount(in.sum); ok && mask >= 0 {
				return min(mask, unbounded)
			}
		}
	case e.Op == disasm.Load && e.Width < 4:
		return 1 << (8 * e.Width)
	case e.Op == disasm.Narrow && e.Size < 4:
		return 1 << (8 * e.Size)
	}
	return unbounded
}
