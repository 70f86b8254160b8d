package profile

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/analysis/findings"
	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/unwind"
	"github.com/hotasm/hotasm/perfdata"
)

// maxSnapshots is how many a location keeps, so that memory follows the number of locations and not of samples.
const maxSnapshots = 128

// snapshots is those of one place. When there are too many it keeps whole moments, the same ones at every place, so
// that what happened together is still seen together. The choice does not depend on the order of adding.
type snapshots struct {
	kept []findings.Snapshot
	// last is the rank of the last one kept, once any has been dropped.
	last    uint64
	thinned bool
}

// rank shuffles moments of two milliseconds.
func rank(time uint64) uint64 { return time >> 21 * 0x9e3779b97f4a7c15 }

func (s *snapshots) wants(time uint64) bool { return !s.thinned || rank(time) <= s.last }

func (s *snapshots) add(more ...findings.Snapshot) {
	s.kept = append(s.kept, more...)
	if len(s.kept) >= 2*maxSnapshots {
		s.thin()
	}
}

func (s *snapshots) thin() {
	slices.SortFunc(s.kept, func(a, b findings.Snapshot) int {
		if order := cmp.Or(cmp.Compare(rank(a.Time), rank(b.Time)), cmp.Compare(a.Time, b.Time)); order != 0 {
			return order
		}
		return cmp.Or(cmp.Compare(a.TID, b.TID), cmp.Compare(a.Data, b.Data), slices.Compare(a.Regs, b.Regs))
	})
	if len(s.kept) > maxSnapshots {
		s.kept = s.kept[:maxSnapshots]
		s.last, s.thinned = rank(s.kept[maxSnapshots-1].Time), true
	}
}

// snapshotsBy holds the snapshots of many places.
type snapshotsBy[Place comparable] map[Place]*snapshots

func (m *snapshotsBy[Place]) at(place Place) *snapshots {
	if *m == nil {
		*m = snapshotsBy[Place]{}
	}
	s := (*m)[place]
	if s == nil {
		s = new(snapshots)
		(*m)[place] = s
	}
	return s
}

// snapshotFields returns the fields to read for a recording's snapshots, which are none if it has nothing for them.
func snapshotFields(d *input.Description) (fields perfdata.Fields) {
	for i := range d.Events {
		fields |= d.Events[i].Fields & perfdata.FieldRegsUser
		if d.Events[i].RecordsMemory() {
			fields |= input.MemoryFields
		}
	}
	return fields
}

// snapshotter is one worker's snapshots.
type snapshotter struct {
	snapshots snapshotsBy[input.Site]
	registers unwind.Registers
}

func (c *snapshotter) add(s *input.Sample, event *input.Event) {
	process, hasRegisters := s.Context.(input.Process)
	hasRegisters = hasRegisters && event.Fields&perfdata.FieldRegsUser != 0 && s.Mode == perfdata.ModeUser
	hasData := event.RecordsMemory() && s.Addr != 0
	if !hasRegisters && !hasData {
		return
	}
	place := c.snapshots.at(s.Site)
	if !place.wants(s.Time) {
		return
	}
	snapshot := findings.Snapshot{PID: s.PID, TID: s.TID, Time: s.Time, PC: s.IP}
	if hasData {
		snapshot.Data, snapshot.Latency = s.Addr, s.Weight
	}
	if hasRegisters {
		// With a precise event they can be from a later instruction.
		if _, hasPC := process.Registers(&c.registers); !hasPC || c.registers.PC == s.IP {
			snapshot.Regs, snapshot.Known = generalRegisters(c.registers.Values())
		}
	}
	place.add(snapshot)
}

func generalRegisters(values []uint64, known disasm.RegSet) ([]uint64, disasm.RegSet) {
	known &= 1<<32 - 1
	return slices.Clone(values[:bits.Len64(uint64(known))]), known
}

// AddSnapshots adds what samples at a location showed of their threads.
func (b *Builder) AddSnapshots(id LocationID, more ...findings.Snapshot) {
	b.snapshots.at(id).add(more...)
}

// settleSnapshots gives the profile its snapshots.
func (b *Builder) settleSnapshots(p *Profile, locations []LocationID) {
	p.Snapshots = make(map[LocationID][]findings.Snapshot, len(b.snapshots))
	for id, s := range b.snapshots {
		s.thin()
		p.Snapshots[locations[id]] = slices.Clip(s.kept)
	}
}
