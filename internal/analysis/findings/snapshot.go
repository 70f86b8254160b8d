package findings

import (
	"cmp"
	"slices"

	"github.com/hotasm/hotasm/disasm"
)

const cacheLine = 64

// minSnapshots is the fewest that say anything of how values are spread.
const minSnapshots = 8

// sighting is a value that a snapshot shows.
type sighting struct {
	*Snapshot
	at    int // the instruction at which it was recorded
	value uint64
}

// snapshots returns those recorded in the region.
func (r *region) snapshots() []sighting {
	var all []sighting
	for _, i := range r.insts {
		for n := range r.Snapshots[i] {
			all = append(all, sighting{Snapshot: &r.Snapshots[i][n], at: i})
		}
	}
	return all
}

// valuesOf returns the sightings of a register in the region.
func (r *region) valuesOf(reg disasm.Reg) []sighting {
	all := slices.DeleteFunc(r.snapshots(), func(s sighting) bool { return !s.Known.Has(reg) })
	for n := range all {
		all[n].value = all[n].Regs[reg]
	}
	return all
}

// usualValue returns what a register holds in most snapshots.
func (r *region) usualValue(reg disasm.Reg) (int64, bool) { return majority(r.valuesOf(reg)) }

func majority(seen []sighting) (int64, bool) {
	if len(seen) < minSamples {
		return 0, false
	}
	values := sortedValues(seen)
	median := values[len(values)/2]
	same := len(slices.DeleteFunc(values, func(v uint64) bool { return v != median }))
	return int64(median), 3*same >= 2*len(seen)
}

func sortedValues(seen []sighting) []uint64 {
	values := make([]uint64, len(seen))
	for n, s := range seen {
		values[n] = s.value
	}
	slices.Sort(values)
	return values
}

// around returns the snapshots near instruction i in which some registers hold what they do there.
func (b *body) around(i int, regs disasm.RegSet) []sighting {
	const reach = 16 // instructions, or else every access of a long block would see all of its snapshots
	var seen []sighting
	collect := func(at int) {
		for n := range b.Snapshots[at] {
			if s := &b.Snapshots[at][n]; s.Known&regs == regs && s.Known != 0 {
				seen = append(seen, sighting{Snapshot: s, at: at})
			}
		}
	}
	keeps := func(at int) bool { return b.effects[at].Writes&regs == 0 && b.Insts[at].Flow != disasm.Call }
	block := &b.Graph.Blocks[b.Graph.BlockOf(i)]
	collect(i)
	for at := i - 1; at >= max(block.First, i-reach) && keeps(at); at-- {
		collect(at)
	}
	for at := i; at < i+reach && keeps(at); at++ {
		if at+1 < block.End {
			collect(at + 1)
			continue
		}
		for _, next := range block.Succs {
			if first := b.Graph.Blocks[next].First; b.before(first) == at && first != block.First {
				collect(first)
			}
		}
		break
	}
	return seen
}

// valuesAt returns the sightings of what a register holds at instruction i.
func (b *body) valuesAt(i int, reg disasm.Reg) []sighting {
	if reg == disasm.NoReg {
		return nil
	}
	seen := b.around(i, disasm.RegSet(0).With(reg))
	for n := range seen {
		seen[n].value = seen[n].Regs[reg]
	}
	return seen
}

// addresses returns where instruction i was seen to touch memory.
func (b *body) addresses(i int) []sighting {
	var seen []sighting
	for n := range b.Snapshots[i] {
		if s := &b.Snapshots[i][n]; s.Data != 0 {
			seen = append(seen, sighting{s, i, s.Data})
		}
	}
	m := &b.effects[i].Mem
	if len(seen) > 0 || m.Segment != disasm.Flat {
		return seen
	}
	base, index := b.recipeFor(m.Base, i, i), b.recipeFor(m.Index, i, i)
	seen = b.around(i, base.needs|index.needs)
	for n := range seen {
		s := &seen[n]
		s.value = uint64(m.Disp) + base.value(s.Regs) + index.value(s.Regs)*uint64(m.Scale)
		if m.Relative {
			s.value += b.loadBias(s)
		}
	}
	return seen
}

// recipe works out a value from the registers that it needs.
type recipe struct {
	needs disasm.RegSet
	value func(regs []uint64) uint64
}

// recipeFor returns what a register holds at instruction at, if it can, in terms of registers that last until
// instruction i has run. A load often overwrites its own index, which may then be had from what it was made of.
func (b *body) recipeFor(reg disasm.Reg, at, i int) recipe {
	if reg == disasm.NoReg {
		return recipe{value: func([]uint64) uint64 { return 0 }}
	}
	plain := recipe{disasm.RegSet(0).With(reg), func(regs []uint64) uint64 { return regs[reg] }}
	writes := func(e disasm.Effects) bool { return e.Writes.Has(reg) }
	if !slices.ContainsFunc(b.effects[at:i+1], writes) {
		return plain
	}
	const reach = 8
	first := max(i-reach, b.Graph.Blocks[b.Graph.BlockOf(i)].First)
	def := at - 1
	for def >= first && !writes(b.effects[def]) && b.Insts[def].Flow != disasm.Call {
		def--
	}
	if def < first {
		return plain
	}
	e := &b.effects[def]
	if e.Op != disasm.Address && e.Op != disasm.Narrow || e.Mem.Relative || e.Mem.Segment != disasm.Flat {
		return plain
	}
	base, index := b.recipeFor(e.Mem.Base, def, i), b.recipeFor(e.Mem.Index, def, i)
	needs := base.needs | index.needs
	if slices.ContainsFunc(b.effects[def:i+1], func(e disasm.Effects) bool { return e.Writes&needs != 0 }) {
		return plain
	}
	return recipe{needs, func(regs []uint64) uint64 {
		n := uint64(e.Mem.Disp) + base.value(regs) + index.value(regs)*uint64(e.Mem.Scale)
		unused := 64 - 8*int(e.Size)
		switch {
		case e.Op == disasm.Address:
			return n
		case e.Signed:
			return uint64(int64(n<<unused) >> unused)
		}
		return n << unused >> unused
	}}
}

// loadBias returns what the process added to the addresses of the function's image.
func (b *body) loadBias(s *sighting) uint64 { return s.PC - uint64(b.Insts[s.at].Addr) }

// footprint estimates over how many bytes some addresses spread. It goes by the usual gap between neighbours, so
// that the distance between one heap and another does not count.
func footprint(seen []sighting) (bytes int64, ok bool) {
	if len(seen) < minSnapshots {
		return 0, false
	}
	values := sortedValues(seen)
	gaps := make([]uint64, len(values)-1)
	for n := range gaps {
		gaps[n] = values[n+1] - values[n]
	}
	sorted := slices.Sorted(slices.Values(gaps))
	widest := 8 * min(sorted[len(sorted)*3/4], 1<<40)
	var total uint64
	for _, gap := range gaps {
		total += min(gap, widest)
	}
	return int64(total), true
}

// counter returns a register that moves by a known step in each pass, and that is used for nothing else.
func (r *region) counter() (reg disasm.Reg, step int64, ok bool) {
	for _, v := range r.pass.carried() {
		reg = disasm.Reg(v.source)
		m := r.pass.motionOf(v)
		if reg >= firstVector || m.pace != regular || !m.known || m.step == 0 {
			continue
		}
		reused := slices.ContainsFunc(r.pass.insts, func(i int) bool {
			result := r.pass.values[i]
			return r.pass.writes(i).Has(reg) && r.effects[i].Step == 0 && (result == nil || !result.sum.parallels(v.sum))
		})
		if !reused {
			return reg, m.step, true
		}
	}
	return disasm.NoReg, 0, false
}

// inOrder reports whether addresses rise or fall steadily, with time or with the loop's counter. The processor
// fetches those ahead.
func (r *region) inOrder(seen []sighting) bool {
	steady := func(key func(sighting) uint64) bool {
		seen := slices.SortedFunc(slices.Values(seen), func(a, b sighting) int { return cmp.Compare(key(a), key(b)) })
		rises := 0
		for n := 1; n < len(seen); n++ {
			if seen[n].value > seen[n-1].value {
				rises++
			}
		}
		return len(seen) >= 2*minSnapshots && 100*max(rises, len(seen)-1-rises) >= 85*(len(seen)-1)
	}
	if steady(func(s sighting) uint64 { return s.Time }) {
		return true
	}
	reg, _, ok := r.counter()
	unknown := slices.ContainsFunc(seen, func(s sighting) bool { return !s.Known.Has(reg) })
	return ok && !unknown && steady(func(s sighting) uint64 { return s.Regs[reg] })
}

// passTime returns the nanoseconds that a pass takes, by how far the counter moves between samples. If the loop
// ends and starts again in between, the result can be too high, but never too low.
func (r *region) passTime() (float64, bool) {
	reg, step, ok := r.counter()
	if !ok || r.search.Interval == 0 {
		return 0, false
	}
	seen := r.valuesOf(reg)
	slices.SortFunc(seen, func(a, b sighting) int { return cmp.Or(cmp.Compare(a.TID, b.TID), cmp.Compare(a.Time, b.Time)) })
	var times []float64
	pairs := 0
	for n := 1; n < len(seen); n++ {
		elapsed := float64(seen[n].Time - seen[n-1].Time)
		if seen[n].TID != seen[n-1].TID || elapsed > 1.5*float64(r.search.Interval) {
			continue
		}
		pairs++
		if passes := int64(seen[n].value-seen[n-1].value) / step; passes > 0 {
			times = append(times, elapsed/float64(passes))
		}
	}
	if len(times) < minSnapshots || 4*len(times) < pairs {
		return 0, false
	}
	slices.Sort(times)
	return times[len(times)/2], times[len(times)*3/4] <= 1.25*times[len(times)/4]
}
