package findings

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/debuginfo"
)

// findStride finds accesses that move on by a cache line or more in each pass, and use little of it.
func findStride(s *search) {
	const minLoopShare = 0.25
	for _, r := range s.regions {
		var wide []stream
		var insts []int
		for _, st := range r.streams() {
			if r.isSparse(&st) {
				wide = append(wide, st)
				insts = append(insts, st.insts...)
			}
		}
		if len(wide) == 0 || r.share(insts...) < minLoopShare {
			continue
		}
		insts = r.hottestFirst(insts)
		hottest := wide[slices.IndexFunc(wide, func(st stream) bool { return slices.Contains(st.insts, insts[0]) })]
		c := r.claim(Likely, insts...)
		c.words = func() (text, advice string) { return r.describeStride(&hottest, insts[0]) }
		s.report(c)
	}
}

// isSparse reports whether a stream skips most of the memory that it brings into the cache, and is too long to stay.
func (r *region) isSparse(st *stream) bool {
	if st.known && st.step == 0 {
		return false
	}
	if st.known {
		if element, used := st.element(); element < cacheLine || 2*used > element || used > cacheLine/2 {
			return false
		}
	} else if r.Graph.Loops[r.loop].Parent < 0 || r.calls() || slices.ContainsFunc(r.running, r.branchesOnData) {
		return false // only a counted loop within another is likely to be going down a column
	}
	first := r.hottestFirst(st.insts)[0]
	bytes, measured := footprint(r.addresses(first))
	if !measured {
		bytes = r.reach(first)
	}
	return bytes > 2*firstLevel
}

func (r *region) describeStride(st *stream, i int) (text, advice string) {
	e, access := &r.effects[i], r.Access(i)
	advice = "Lay the data out so that one pass's bytes follow the last's."
	if r.Graph.Loops[r.loop].Parent >= 0 {
		advice = "Swap this loop with the one around it, or work in tiles."
	}
	if !st.known {
		return fmt.Sprintf("Each pass %ss %s%s and moves on by a variable step, as down a column, so each %s is probably in a new cache line.",
			verb(e), counted(e.Width, "byte"), of(nameOf(access)), verb(e)), advice
	}
	element, used := st.element()
	if access.Type != nil && access.Type.Kind == debuginfo.Struct && int64(access.Type.Size) == element {
		var fields []string
		for _, inst := range st.insts {
			other := r.Access(inst)
			if field := other.Field(); field != "" && !slices.Contains(fields, field) {
				fields = append(fields, field)
			}
		}
		return fmt.Sprintf("The loop uses %d of the %s of each %s (%s), so most of each cache line is fetched for nothing.",
				used, counted(element, "byte"), access.Name(), strings.Join(fields, ", ")),
			"Keep the fields that this loop uses in an array of their own."
	}
	direction := "from"
	if e.Access != disasm.Read {
		direction = "in"
	}
	return fmt.Sprintf("Each pass %ss %s%s and moves on by %s, so every %s is %s a new cache line.",
		verb(e), counted(used, "byte"), of(nameOf(access)), number(element), verb(e), direction), advice
}
