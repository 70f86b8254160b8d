package findings

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/hotasm/hotasm/disasm"
)

// touch is a sighting of the address that an instruction used.
type touch struct {
	sighting
	region *region
	inst   int
}

func (t touch) effects() *disasm.Effects { return &t.region.effects[t.inst] }

func (t touch) overlaps(other touch) bool {
	return t.value < other.value+uint64(other.effects().Width) && other.value < t.value+uint64(t.effects().Width)
}

// minHandovers is how often two threads must be seen on a line together before that is more than chance.
const minHandovers = 4

// findFalseSharing finds threads that use different bytes of one cache line at the same time.
func findFalseSharing(s *search) {
	const minLoopShare = 0.1
	type access struct {
		region *region
		inst   int
	}
	var touches []touch
	sightings := map[access]int{}
	for _, r := range s.regions {
		for _, i := range r.where(r.touchesData) {
			if r.share(i) < minLoopShare && r.effects[i].Access&disasm.Write == 0 || r.touchesSlot(i) {
				continue
			}
			for _, seen := range r.addresses(i) {
				touches = append(touches, touch{seen, r, i})
				sightings[access{r, i}]++
			}
		}
	}
	shared := map[access]int{}
	var accesses []access
	words := map[access]string{}
	for _, line := range byCacheLine(touches) {
		use := s.sharing(line)
		if use.apart < minHandovers || use.apart < 4*use.same {
			continue
		}
		text := describeSharing(use)
		for _, t := range line {
			a := access{t.region, t.inst}
			if shared[a] == 0 {
				accesses = append(accesses, a)
				words[a] = text
			}
			shared[a]++
		}
	}
	for _, a := range accesses {
		if 2*shared[a] >= sightings[a] {
			c := a.region.claim(Likely, a.inst)
			c.text = words[a]
			c.advice = fmt.Sprintf("Put what each thread writes in a cache line of its own, by aligning it to %d bytes.", cacheLine)
			s.report(c)
		}
	}
}

func describeSharing(use lineUse) string {
	a, b := use.example[0], use.example[1]
	if a.value > b.value {
		a, b = b, a
	}
	first := a.region.variableAt(a.inst, []sighting{a.sighting})
	second := b.region.variableAt(b.inst, []sighting{b.sighting})
	what := fmt.Sprintf("bytes %d and %d", a.value%cacheLine, b.value%cacheLine)
	switch {
	case first == "" || second == "":
	case first == second:
		what = fmt.Sprintf("separate copies of %s, at %s", first, what)
	default:
		what = fmt.Sprintf("%s and %s, at %s", first, second, what)
	}
	return fmt.Sprintf("%d threads use %s of one cache line, at the same time. Each write takes the line from the others.", use.threads, what)
}

// variableAt names what instruction i touches: the global at its usual address, or else what the types say.
func (b *body) variableAt(i int, seen []sighting) string {
	if len(seen) > 0 && !slices.ContainsFunc(seen, func(s sighting) bool { return s.value != seen[0].value }) {
		global := b.Global(disasm.Addr(seen[0].value - b.loadBias(&seen[0])))
		if name := nameOf(global); name != "" {
			return name
		}
	}
	return b.variable(i)
}

// byCacheLine groups touches by process and line, each group in order of time.
func byCacheLine(touches []touch) [][]touch {
	if !slices.ContainsFunc(touches, func(t touch) bool { return t.TID != touches[0].TID }) {
		return nil // one thread shares with none, and the sort is costly
	}
	compare := func(a, b touch) int {
		return cmp.Or(cmp.Compare(a.PID, b.PID), cmp.Compare(a.value/cacheLine, b.value/cacheLine))
	}
	slices.SortStableFunc(touches, func(a, b touch) int { return cmp.Or(compare(a, b), cmp.Compare(a.Time, b.Time)) })
	var lines [][]touch
	for len(touches) > 0 {
		n := 1
		for n < len(touches) && compare(touches[0], touches[n]) == 0 {
			n++
		}
		if n > minHandovers {
			lines = append(lines, touches[:n])
		}
		touches = touches[n:]
	}
	return lines
}

// lineUse counts the times that two threads were on a cache line together, and one of them wrote.
type lineUse struct {
	same, apart int // by whether their bytes overlap
	threads     int // the most at one time
	example     [2]touch
}

func (s *search) sharing(line []touch) (use lineUse) {
	// Threads that take turns on one processor are mostly sampled a whole interval apart.
	together := uint64(cmp.Or(s.Interval, time.Millisecond)) * 2 / 3
	written := map[uint64]bool{}
	for _, t := range line {
		if t.effects().Access&disasm.Write != 0 {
			written[t.value] = true
		}
	}
	// One snapshot shows the address of every copy of an instruction in a loop that was unrolled.
	line = slices.CompactFunc(slices.Clone(line), func(a, b touch) bool { return a.Snapshot == b.Snapshot && a.value == b.value })
	var recent []int32
	for n := 1; n < len(line); n++ {
		a, b := line[n-1], line[n]
		if b.Time-a.Time > 4*together {
			recent = recent[:0]
		}
		if a.TID == b.TID || a.Time == 0 || b.Time-a.Time > together || !written[a.value] && !written[b.value] {
			continue
		}
		for _, tid := range [...]int32{a.TID, b.TID} {
			if !slices.Contains(recent, tid) {
				recent = append(recent, tid)
			}
		}
		use.threads = max(use.threads, len(recent))
		if a.overlaps(b) {
			use.same++
		} else {
			use.apart++
			use.example = [2]touch{a, b}
		}
	}
	// A few meetings among many turns are the moments when one thread took over from another.
	if 16*(use.same+use.apart) < len(line) {
		return lineUse{}
	}
	return use
}
