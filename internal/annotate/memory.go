package annotate

import (
	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/perfdata"
)

// memoryFields are what perf mem adds to a sample.
const memoryFields = perfdata.FieldAddr | perfdata.FieldWeight | perfdata.FieldWeightStruct

// RecordsMemory reports whether an event's samples tell of the access. A timer's have the fields at most as zeros.
func RecordsMemory(e input.Event) bool { return e.RecordsMemory() }

// dataKey tells apart the samples of an event like perf mem's. At is a site or, within an entry, an address.
type dataKey[At comparable] struct {
	at    At
	event int
	exact bool
	// global is the data address if a variable holds it. Others are not kept: the heap has too many.
	global Place
}

type dataCount struct {
	Cost
	weight uint64
}

func (c *dataCount) add(other dataCount) {
	c.Add(other.Cost)
	c.weight += other.weight
}

type memoryCounter struct {
	gatherer *gatherer
	events   []input.Event
	counts   map[dataKey[input.Site]]*dataCount
}

func (c *memoryCounter) add(s *input.Sample) {
	if RecordsMemory(c.events[s.Event]) {
		key := dataKey[input.Site]{s.Site, s.Event, s.ExactIP, Global(s, c.gatherer.place)}
		slot(c.counts, key).add(dataCount{Cost{Samples: 1, Period: s.Period}, s.Weight})
	}
}

// Global returns a sample's data address if a variable holds it, given the means to place a site.
func Global(s *input.Sample, placeOf func(input.Site) Place) Place {
	if s.Addr == 0 {
		return Place{}
	}
	// Zero-filled data has no file behind its mapping, but it is loaded at the same shift as the code beside it.
	own := placeOf(s.Site)
	own.Addr += disasm.Addr(s.Addr - s.IP)
	for _, place := range [...]Place{own, placeOf(s.Resolve(s.Addr))} {
		if place.Image != nil {
			if _, ok := place.Image.Symbol(place.Addr); ok {
				return place
			}
		}
	}
	return Place{}
}

func (g *gatherer) addMemory(counts *memoryCounter) {
	for key, count := range counts.counts {
		e, place := g.entryAt(key.at)
		if e == nil {
			continue
		}
		if e.data == nil {
			e.data = map[dataKey[disasm.Addr]]*dataCount{}
		}
		slot(e.data, dataKey[disasm.Addr]{place.Addr, g.events[key.event], key.exact, key.global}).add(*count)
	}
}
