package listing

import (
	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/profile"
)

// Within returns the catalog of a part of the profile, in which global percentages are still of the whole.
func (c *Catalog) Within(part *profile.Profile) *Catalog {
	inWhole := *part
	inWhole.Events = c.Events
	return New(&inWhole, nil, c.Options)
}

// CallSite is the addresses [Start, End) of a call instruction, or some of them.
type CallSite struct {
	Image      *image.Image
	Start, End disasm.Addr
}

// UnderCalls returns the samples that were taken while some calls were in progress, each under the one before it. The
// first must be under at least so many others, which matters with recursion.
func (c *Catalog) UnderCalls(above int, calls []CallSite) *profile.Profile {
	type progress struct{ depth, made int }
	stacks := make([]progress, c.Stacks()+1)
	for id := profile.StackID(1); int(id) < len(stacks); id++ {
		stack := c.Stack(id)
		p := stacks[stack.Callers]
		if p.depth >= above && p.made < len(calls) {
			l, next := &c.Locations()[stack.Location], calls[p.made]
			if l.Image == next.Image && l.Addr >= next.Start && l.Addr < next.End {
				p.made++
			}
		}
		p.depth++
		stacks[id] = p
	}
	return c.Filter(func(count *profile.Count) bool { return stacks[count.Callers].made == len(calls) })
}
