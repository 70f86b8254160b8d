package listing

import (
	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/internal/resolve"
)

// Within returns the catalog of a part of the profile, in which global percentages are still of the whole.
func (c *Catalog) Within(part *profile.Profile) *Catalog {
	inWhole := *part
	inWhole.Events = c.Events
	return New(&inWhole, nil, c.Options)
}

// UnderCall returns the samples that were taken while a function made a call within the addresses [start, end).
func (c *Catalog) UnderCall(f *resolve.Function, start, end disasm.Addr) *profile.Profile {
	under := make([]bool, c.Stacks()+1)
	for id := profile.StackID(1); int(id) < len(under); id++ {
		stack := c.Stack(id)
		l := &c.Locations()[stack.Location]
		under[id] = under[stack.Callers] || l.Image == f.Image && l.Addr >= start && l.Addr < end
	}
	return c.Filter(func(count *profile.Count) bool { return under[count.Callers] })
}
