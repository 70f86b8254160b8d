package flow

import (
	"slices"

	"github.com/hotasm/hotasm/disasm"
)

// unread returns the indirect jumps that seem to stay within the function, and whose tables were not read.
func (s *switches) unread(jumps []int) []int {
	isSwitch := func(jump int) bool { return len(s.cases[jump]) > 0 || s.leadUp(jump) == disasm.Indexes }
	// With no frame to close, a tail call has no sign. It is the likelier reading in a stub, or beside a true switch.
	isStub := jumps[0] == 0
	plainLeaves := isStub || !s.opensFrame(jumps[0]) && slices.ContainsFunc(jumps, isSwitch)
	return slices.DeleteFunc(slices.Clone(jumps), func(jump int) bool {
		if len(s.cases[jump]) > 0 {
			return true
		}
		idiom := s.leadUp(jump)
		return idiom == disasm.ClosesFrame || s.insts[jump].Ref == disasm.Operand || idiom == disasm.NoIdiom && plainLeaves
	})
}

// leadUp returns the most telling idiom of a jump's block, since its last call.
func (s *switches) leadUp(jump int) disasm.Idiom {
	found := disasm.NoIdiom
	for i := jump; i >= s.Blocks[s.BlockOf(jump)].First && s.insts[i].Flow != disasm.Call; i-- {
		switch idiom, _ := s.listing.Idiom(i); idiom {
		case disasm.ClosesFrame:
			return idiom
		case disasm.OpensFrame:
			return found
		case disasm.Indexes:
			found = idiom
		default:
		}
	}
	return found
}

// opensFrame reports whether any instruction before end does.
func (s *switches) opensFrame(end int) bool {
	for i := range end {
		if idiom, _ := s.listing.Idiom(i); idiom == disasm.OpensFrame {
			return true
		}
	}
	return false
}

// guess leads jumps to the blocks that nothing else leads to. Giving every jump all of them would make a loop of any
// two switches in a row. So a later jump is denied those that lead back, to it or to an earlier one, unless most of them
// lead to a jump, as in threaded code.
func (s *switches) guess(jumps []int) {
	orphans := s.orphans()
	// Jumps that are too many to have cases of their own, and are no tail calls, share a table that was read for another.
	// Leading them to that jump, and not to each of its cases, keeps the edges few.
	main, read := s.mainSwitch()
	shared := read && len(jumps) > len(orphans)+1 && s.opensFrame(jumps[0])
	if shared {
		orphans = append(orphans, main)
	}
	if len(orphans) == 0 || len(jumps)*len(orphans) > workPerInst*len(s.insts) {
		return
	}
	leadsBack := make([]bool, len(s.Blocks))
	onward := orphans
	for _, jump := range jumps {
		s.markAncestors(s.BlockOf(jump), leadsBack)
		onward = slices.DeleteFunc(slices.Clone(onward), func(i int) bool { return leadsBack[s.BlockOf(i)] })
		s.cases[jump] = onward
	}
	threaded := shared || 2*len(onward) < len(orphans)
	for n, jump := range jumps {
		if n == 0 || threaded {
			s.cases[jump] = orphans
		}
	}
	s.build()
}

// mainSwitch returns the jump with the most cases, if any table was read.
func (s *switches) mainSwitch() (main int, ok bool) {
	most := 0
	for jump, cases := range s.cases {
		if len(cases) > most || len(cases) == most && jump < main {
			main, most = jump, len(cases)
		}
	}
	return main, most > 0
}

// markAncestors marks block b and those that lead to it.
func (s *switches) markAncestors(b int, marked []bool) {
	for work := []int{b}; len(work) > 0; work = work[1:] {
		if !marked[work[0]] {
			marked[work[0]] = true
			work = append(work, s.Blocks[work[0]].Preds...)
		}
	}
}

// orphans returns the first instructions of the blocks that only padding leads to.
func (s *switches) orphans() (firsts []int) {
	padding := make([]bool, len(s.Blocks))
	for b, block := range s.Blocks {
		padding[b] = b > 0 && len(block.Preds) == 0 && s.isPadding(block.First, block.End)
	}
	for b, block := range s.Blocks {
		if b > 0 && !padding[b] && !slices.ContainsFunc(block.Preds, func(p int) bool { return !padding[p] && p != b }) {
			firsts = append(firsts, block.First)
		}
	}
	return firsts
}
