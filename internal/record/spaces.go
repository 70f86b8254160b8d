package record

import (
	"slices"
	"sort"

	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/intern"
	"github.com/hotasm/hotasm/perfdata"
)

// region is a stretch of addresses [start, end) and what is there.
type region[T any] struct {
	start, end uint64
	what       T
}

// regions are in order, and do not overlap.
type regions[T any] []region[T]

func (all regions[T]) after(addr uint64) int {
	return sort.Search(len(all), func(i int) bool { return all[i].end > addr })
}

func (all regions[T]) find(addr uint64) (what T, found bool) {
	if i := all.after(addr); i < len(all) && all[i].start <= addr {
		return all[i].what, true
	}
	return what, false
}

// clear cuts a stretch out, and returns where it was.
func (all *regions[T]) clear(start, end uint64) (at int) {
	at = all.after(start)
	var kept regions[T]
	last := at
	for ; last < len(*all) && (*all)[last].start < end; last++ {
		r := (*all)[last]
		if r.start < start {
			kept = append(kept, region[T]{r.start, start, r.what})
		}
		if r.end > end {
			kept = append(kept, region[T]{end, r.end, r.what})
		}
	}
	*all = slices.Replace(*all, at, last, kept...)
	return all.after(start)
}

func (all *regions[T]) set(start, end uint64, what T) {
	at := all.clear(start, end)
	*all = slices.Insert(*all, at, region[T]{start, end, what})
}

// spaces holds the code of each process as it is now. Unlike a reader's, it needs no history.
type spaces map[int32]*space

type space struct {
	threads  int
	execed   bool
	mappings mappings
	lent     bool // the mappings are another's too, and must be copied before they change
}

// mappings is the code of a process at one time.
type mappings struct{ regions[mapping] }

type mapping struct {
	file *binaryFile // nil for anonymous memory
	bias uint64      // an address less its offset
}

// site is an instruction in a file or, in anonymous memory, an address.
type site struct {
	file   *binaryFile
	offset image.Offset
}

// Hash implements [unwind.Site]. Files are few, so it leaves them out.
func (s site) Hash(rest uint64) uint64 { return intern.Hash(uint64(s.offset), rest) }

func (all mappings) place(addr uint64) (site, bool) {
	m, found := all.find(addr)
	return site{m.file, image.Offset(addr - m.bias)}, found
}

// lend returns the mappings as they are now, for good. A nil space has none.
func (s *space) lend() mappings {
	if s == nil {
		return mappings{}
	}
	s.lent = true
	return s.mappings
}

func (all spaces) of(pid int32) *space {
	if all[pid] == nil {
		all[pid] = new(space)
	}
	return all[pid]
}

func (all spaces) mapped(m *perfdata.Mmap, file *binaryFile) {
	if m.Data || m.Size == 0 {
		return
	}
	var bias uint64
	if file != nil {
		bias = m.Start - m.Offset
	}
	s := all.of(m.PID)
	if s.lent {
		s.mappings.regions = slices.Clone(s.mappings.regions)
		s.lent = false
	}
	s.mappings.set(m.Start, m.Start+m.Size, mapping{file, bias})
}

func (all spaces) exec(pid int32) { all[pid] = &space{threads: 1, execed: true} }

func (all spaces) fork(f *perfdata.Fork) {
	if f.PID == f.ParentPID {
		all.of(f.PID).threads++
		return
	}
	all[f.PID] = &space{threads: 1, mappings: all[f.ParentPID].lend(), lent: true}
}

// exit forgets a process with its last thread. The count can be off where records were lost, so /proc must agree.
func (all spaces) exit(pid int32) {
	s := all.of(pid)
	s.threads--
	if s.threads <= 0 && len(threadsOf(int(pid))) <= 1 {
		delete(all, pid)
	}
}

// isEmpty reports whether a process has mapped nothing since its exec.
func (all spaces) isEmpty(pid int32) bool {
	s := all[pid]
	return s != nil && s.execed && len(s.mappings.regions) == 0
}
