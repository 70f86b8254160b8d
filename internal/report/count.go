package report

import (
	"github.com/hotasm/hotasm/internal/annotate"
	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/profile"
)

// context is what the keys and the filters need of a sample besides its sites.
type context struct {
	Task
	filtered bool           // its samples count for the totals alone
	global   annotate.Place // the variable that its data address is in
}

// part sums the samples of one context.
type part struct {
	context
	sites  profile.Sites
	stacks profile.Stacks
	// name is what the thread was called at its latest sample. That of a process is its first thread's, if that
	// was sampled.
	name   string
	time   uint64
	leader bool
}

// counter is one worker's sums.
type counter struct {
	*builder
	parts map[context]*part
	last  *part
}

func (c *counter) Add(s *input.Sample) {
	var now context
	if c.keys.has(1 << Comm) {
		now.Comm = s.Comm()
	}
	if c.keys.has(1<<PID | 1<<TID) {
		now.TID = s.TID
	}
	if c.keys.has(1 << TGID) {
		now.PID = s.PID
	}
	if c.keys.has(1 << CPU) {
		now.CPU = s.CPU
	}
	if c.tasks != nil && !c.tasks.KeepsTask(s.PID, s.TID, s.Comm()) {
		now = context{filtered: true}
	} else if c.keys.has(dataKeys) && annotate.RecordsMemory(c.rec.Events[s.Event]) {
		now.global = annotate.Global(s, c.dataPlace)
	}
	if c.last == nil || c.last.context != now {
		c.last = c.part(now)
	}
	if c.last.sites.Add(s); c.Children && !now.filtered {
		c.last.stacks.Add(s)
	}
	if c.keys.has(1<<PID | 1<<TID | 1<<TGID) {
		c.last.rename(s.Comm(), s.Time, s.PID == s.TID)
	}
}

func (c *counter) part(key context) *part {
	p := c.parts[key]
	if p == nil {
		p = &part{context: key}
		c.parts[key] = p
	}
	return p
}

func (p *part) rename(name string, time uint64, leader bool) {
	if leader && !p.leader || leader == p.leader && time >= p.time {
		p.name, p.time, p.leader = name, time, leader
	}
}

func (c *counter) Merge(other *counter) {
	for key, theirs := range other.parts {
		ours := c.parts[key]
		if ours == nil {
			c.parts[key] = theirs
			continue
		}
		ours.sites.Merge(&theirs.sites)
		ours.stacks.Merge(&theirs.stacks)
		ours.rename(theirs.name, theirs.time, theirs.leader)
	}
}
