package findings

import (
	"fmt"

	"github.com/hotasm/hotasm/disasm"
)

// findAtomic finds time on locked instructions and fences.
func findAtomic(s *search) {
	for _, r := range s.regions {
		for _, i := range r.running {
			e := &r.effects[i]
			if !e.Atomic && e.Class != disasm.Fence || !r.matters(i) {
				continue
			}
			c := r.claim(Certain, i)
			if e.Class == disasm.Fence || r.touchesSlot(i) {
				c.text = "A fence waits here until earlier reads and writes are complete."
				c.advice = "Use a weaker memory order, or one fence for a batch of work."
				s.report(c)
				continue
			}
			c.words = func() (text, advice string) { return r.describeAtomic(s, i) }
			s.report(c)
		}
	}
}

func (r *region) describeAtomic(s *search, i int) (text, advice string) {
	seen := r.addresses(i)
	text = fmt.Sprintf("An atomic update%s waits for its cache line and for earlier writes.", of(r.variableAt(i, seen)))
	if threads := contenders(s, r, i, seen); threads > 1 {
		text += fmt.Sprintf(" %d threads update the same bytes at the same time, so padding would not help.", threads)
		return text, "Give each thread its own copy, and combine them at the end."
	}
	return text, "Do it less often: sum in a local variable, or take the lock once for a batch."
}

// contenders returns the most threads that were seen on the same bytes at the same time.
func contenders(s *search, r *region, i int, seen []sighting) (threads int) {
	var touches []touch
	for _, sight := range seen {
		touches = append(touches, touch{sight, r, i})
	}
	for _, line := range byCacheLine(touches) {
		if use := s.sharing(line); use.same >= minHandovers {
			threads = max(threads, use.threads)
		}
	}
	return threads
}
