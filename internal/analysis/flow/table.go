package flow

import (
	"slices"

	"github.com/hotasm/hotasm/disasm"
)

// Constants gives the data of the image that holds a function.
type Constants interface {
	// Table returns count numbers of width bytes each, or as many of them as there are.
	Table(addr disasm.Addr, width, count int) []uint64
}

// table is where an indirect jump finds its destination: origin + entry*scale.
type table struct {
	addr   disasm.Addr
	width  int
	count  int // zero if no check of the index was found
	signed bool
	origin int64
	scale  int64
}

const (
	maxEntries = 4096
	// maxStrays is how many entries in a row may lead out of the function, as to its cold part, before a table
	// of unknown length is taken to have ended.
	maxStrays = 16
	// maxRounds is how deeply switches may nest where the inner one's table was loaded before the outer jump.
	maxRounds = 4
	// workPerInst keeps the instructions visited, and the edges added, in proportion to the function.
	workPerInst = 128
)

// switches works out where a function's indirect jumps lead.
type switches struct {
	*Graph
	listing   *disasm.Listing
	constants Constants
	fuel      int
}

func (s *switches) effects(i int) disasm.Effects {
	e, _ := s.listing.Effects(i)
	return e
}

// resolve gives edges to the indirect jumps, from their tables or else by a guess.
func (s *switches) resolve(jumps []int) {
	if _, ok := s.listing.Idiom(0); !ok {
		s.Indirect = true
		return
	}
	s.cases = map[int][]int{}
	if _, ok := s.listing.Effects(0); ok && s.constants != nil {
		s.findTables(jumps)
	}
	if unread := s.unread(jumps); len(unread) > 0 {
		s.Indirect = true
		s.guess(unread)
	}
}

func (s *switches) findTables(jumps []int) {
	s.fuel = workPerInst * len(s.insts)
	tables := map[int]table{}
	for range maxRounds {
		known := len(tables)
		for _, jump := range jumps {
			if _, done := tables[jump]; done {
				continue
			}
			if t, ok := s.tableOf(jump); ok {
				tables[jump] = t
			}
		}
		if len(tables) == known {
			break
		}
		s.readTables(jumps, tables)
		s.build()
	}
}

func (s *switches) readTables(jumps []int, tables map[int]table) {
	var starts []disasm.Addr
	for _, t := range tables {
		starts = append(starts, t.addr)
	}
	slices.Sort(starts)
	read := map[table][]int{} // threaded code has many jumps through one table
	budget := workPerInst * len(s.insts)
	for _, jump := range jumps {
		t, ok := tables[jump]
		if !ok || budget < 0 {
			continue
		}
		targets, ok := read[t]
		if !ok {
			limit := maxEntries
			if next, _ := slices.BinarySearch(starts, t.addr+1); next < len(starts) {
				limit = int(min((starts[next]-t.addr)/disasm.Addr(t.width), maxEntries))
			}
			targets = s.targets(t, limit)
			read[t] = targets
		}
		s.cases[jump] = targets
		budget -= len(targets)
	}
}

// targets returns the instructions that the first entries of a table lead to, in order and each once.
func (s *switches) targets(t table, limit int) []int {
	bounded := t.count > 0
	if bounded {
		limit = min(limit, t.count)
	} else if t.width < 4 {
		return nil // any bytes would pass for entries
	}
	var targets []int
	sure, strays := 0, 0
	for _, entry := range s.constants.Table(t.addr, t.width, limit) {
		offset := int64(entry)
		if unused := 64 - 8*t.width; t.signed {
			offset = offset << unused >> unused
		}
		addr := disasm.Addr(t.origin + offset*t.scale)
		to, inside := s.listing.Index(addr)
		if !inside {
			strays++
			if strays > maxStrays && !bounded {
				break
			}
			continue
		}
		if s.insts[to].Addr != addr {
			break
		}
		targets = append(targets, to)
		strays = 0
		// What follows a table can point into the function by chance, but hardly ever at the start of a block.
		if bounded || s.isPadding(s.Blocks[s.BlockOf(to)].First, to) || s.insts[to-1].Flow == disasm.Call {
			sure = len(targets)
		}
	}
	targets = targets[:sure]
	slices.Sort(targets)
	return slices.Compact(targets)
}

// isPadding reports whether the instructions [first, end) are only there to fill space.
func (s *switches) isPadding(first, end int) bool {
	for i := first; i < end; i++ {
		if s.insts[i].Flow != disasm.Stop && !s.listing.IsPadding(i) {
			return false
		}
	}
	return true
}
