package findings

import (
	"fmt"
	"slices"

	"github.com/hotasm/hotasm/disasm"
)

const (
	// Data within secondLevel stays in a core's own caches, and data beyond beyondSecond does not.
	secondLevel  = 256 << 10
	beyondSecond = 2 << 20
	// A load that hits can hold twenty times its neighbours' samples, since instructions retire in groups. With
	// other evidence less will do.
	plainStall    = 40
	attestedStall = 6
	// missLatency is more cycles than a core's own caches take.
	missLatency = 60
)

// findCacheMiss finds loads with a computed address that hold far more time than the instructions around them.
func findCacheMiss(s *search) {
	for _, r := range s.regions {
		for _, i := range r.where(r.touchesData) {
			_, m := r.pointer(i)
			if m.pace != irregular || r.cost(i) < minSamples || !r.matters(i) || r.isExplained(i) {
				continue
			}
			confidence, proof, ok := r.misses(i)
			if !ok {
				continue
			}
			c := r.claim(confidence, i)
			c.words = func() (text, advice string) {
				return fmt.Sprintf("This %s%s has a computed address, and waits for memory. %s", verb(&r.effects[i]), of(r.variable(i)), proof),
					"Make the data smaller, visit it in order, or prefetch the address some passes ahead."
			}
			s.report(c)
		}
	}
}

// misses weighs the evidence that instruction i waits for memory.
func (r *region) misses(i int) (confidence Confidence, proof string, ok bool) {
	const minMissShare = 0.05
	stall := r.stall(i)
	if share := r.Counters[i].CacheMisses; share >= minMissShare && stall >= attestedStall {
		return Certain, fmt.Sprintf("It has %s of the cache misses.", percent(share)), true
	}
	seen := r.addresses(i)
	if cycles := usualLatency(seen); cycles >= missLatency {
		return Certain, fmt.Sprintf("It usually takes %s.", counted(cycles, "cycle")), true
	}
	bytes, measured := footprint(seen)
	switch {
	case stall < attestedStall, measured && (bytes <= secondLevel || r.inOrder(seen)):
		return "", "", false
	case measured:
		ok = bytes >= beyondSecond || stall >= plainStall && r.isQuick(i)
		return Likely, fmt.Sprintf("The addresses spread over about %s.", size(bytes)), ok
	}
	ok = stall >= plainStall && r.isQuick(i) && r.effects[i].Access&disasm.Read != 0 && r.reach(i) > secondLevel
	return Likely, fmt.Sprintf("It holds %.0f times the samples of an instruction near it.", stall), ok
}

// usualLatency returns the median of the latencies that the hardware recorded, or zero.
func usualLatency(seen []sighting) int64 {
	if len(seen) < minSnapshots {
		return 0
	}
	seen = slices.Clone(seen)
	for n := range seen {
		seen[n].value = seen[n].Latency
	}
	return int64(sortedValues(seen)[len(seen)/2])
}

// isQuick reports whether instruction i has no other reason to hold samples than its operand being far away.
func (r *region) isQuick(i int) bool {
	e := &r.effects[i]
	return operationLatency(e) <= 1 && r.Insts[i].Flow == disasm.Next && e.Width > 0 && !e.Repeats && !r.isLanding(i)
}

// isLanding reports whether instruction i comes first after a call, a return or a branch that goes both ways. Such
// an instruction can gather samples whatever it is.
func (r *region) isLanding(i int) bool {
	block := &r.Graph.Blocks[r.Graph.BlockOf(i)]
	if i == 0 || i != block.First {
		return i == 0 || r.Insts[i-1].Flow == disasm.Call
	}
	return slices.ContainsFunc(block.Preds, func(p int) bool {
		ways := 0
		for _, next := range r.Graph.Blocks[p].Succs {
			if r.runs[next] && r.Graph.Holds(r.loop, r.Graph.Blocks[next].First) {
				ways++
			}
		}
		return r.runs[p] && ways > 1
	})
}
