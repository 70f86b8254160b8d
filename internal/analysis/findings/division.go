package findings

import (
	"fmt"

	"github.com/hotasm/hotasm/disasm"
)

// findDivision finds time on divisions and square roots.
func findDivision(s *search) {
	for _, r := range s.regions {
		for _, i := range r.running {
			e := &r.effects[i]
			if e.Class != disasm.Divide && e.Class != disasm.SquareRoot || !r.matters(i) {
				continue
			}
			c := r.claim(Certain, i)
			c.text, c.advice = r.describeDivision(i)
			s.report(c)
		}
	}
}

func (r *region) describeDivision(i int) (text, advice string) {
	e := &r.effects[i]
	if e.Class == disasm.SquareRoot {
		return "A square root takes several times as long as a multiplication.",
			"Compare squares instead, or take the root once outside the loop."
	}
	text = fmt.Sprintf("A division of %d-bit integers takes many times as long as a multiplication.", 8*int(e.Size))
	advice = "Divide less often, or by a constant or a power of two."
	if e.Float {
		text = "A floating-point division takes several times as long as a multiplication."
		advice = "Divide less often: gather the divisors, or multiply by a reciprocal that is used more than once."
	}
	if !r.hasFixedDivisor(i) {
		return text, advice
	}
	if e.Float {
		return text + " The divisor does not change in the loop.", "Work out its reciprocal before the loop, and multiply."
	}
	advice = "Make it a constant, or work out a multiplier for it before the loop, as libdivide does."
	n, known := majority(r.valuesAt(i, e.Divisor.Only()))
	unused := 64 - 8*int(e.Size)
	n = n << unused >> unused
	if !known || n <= 0 { // with its top bit set, its value depends on whether the division is signed
		return text + " The divisor does not change in the loop.", advice
	}
	if n&(n-1) == 0 {
		advice = "It is a power of two, so a shift or a mask can do the same."
	}
	return text + fmt.Sprintf(" The divisor does not change in the loop, and was mostly %s.", number(n)), advice
}

func (r *region) hasFixedDivisor(i int) bool {
	v := r.pass.values[i]
	switch {
	case v == nil || !r.isLoop():
		return false
	case v.divisor != nil:
		return r.pass.motionOf(v.divisor).pace == fixed
	}
	_, m := r.pointer(i)
	return v.pointer != nil && m.pace == fixed
}
