package flow

import "github.com/hotasm/hotasm/disasm"

// Cases returns, for each block, the target of an indirect jump that alone leads to it, or -1 if none or several do.
// In an interpreter those targets are its operations.
func (g *Graph) Cases() []int {
	const unreached, shared = -2, -1
	owner := make([]int, len(g.Blocks))
	isCase := make([]bool, len(g.Blocks))
	for b := range owner {
		owner[b] = unreached
	}
	var work []int
	for _, block := range g.Blocks {
		if !g.jumpsIndirectly(block) {
			continue
		}
		for _, start := range block.Succs {
			if !isCase[start] && !g.onlyDispatches(g.Blocks[start]) {
				isCase[start], owner[start] = true, start
				work = append(work, start)
			}
		}
	}
	if len(owner) > 0 && !isCase[0] {
		owner[0] = shared
		work = append(work, 0)
	}
	// A block changes twice at most: to one case, and then to shared.
	for len(work) > 0 {
		b := work[len(work)-1]
		work = work[:len(work)-1]
		for _, next := range g.Blocks[b].Succs {
			switch {
			case isCase[next] || owner[next] == shared || owner[next] == owner[b]:
				continue
			case owner[next] == unreached:
				owner[next] = owner[b]
			default:
				owner[next] = shared
			}
			work = append(work, next)
		}
	}
	for b := range owner {
		owner[b] = max(owner[b], shared)
	}
	return owner
}

// onlyDispatches reports whether a block is just a jump through a table, which others may share.
func (g *Graph) onlyDispatches(b Block) bool { return len(g.cases[b.First]) > 0 }

func (g *Graph) jumpsIndirectly(b Block) bool {
	last := &g.insts[b.End-1]
	return last.Flow == disasm.Jump && last.Ref != disasm.Branch
}
