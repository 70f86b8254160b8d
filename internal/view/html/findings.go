package html

import (
	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/view/spell"
)

// finding is a cause of time, as the page lists it.
type finding struct {
	Kind    string  `json:"kind"`
	Percent float64 `json:"percent"`
	Place   string  `json:"place"`
	Text    string  `json:"text"`
	Advice  string  `json:"advice"`
	// At holds the function and the offset of each instruction on the page that it stands beside.
	At [][2]uint64 `json:"at"`
}

func (w *writer) findings() (all []*finding) {
	for _, f := range w.catalog.Findings {
		// One of a function that was left out keeps its place in the list, but says nothing.
		var listed *finding
		if at := w.offsets(f.Spots()); len(at) > 0 {
			listed = &finding{spell.FindingKind(f), f.Percent, spell.FindingPlace(f, false), f.Text, f.Advice, at}
		}
		all = append(all, listed)
	}
	return all
}

func (w *writer) offsets(spots []listing.Spot) [][2]uint64 {
	var offsets [][2]uint64
	for _, spot := range spots {
		e := w.catalog.EntryAt(spot.Image, spot.Addr)
		if e == nil {
			continue
		}
		if id, ok := w.ids[start{e.Image, e.Symbol.Addr}]; ok {
			offsets = append(offsets, [2]uint64{uint64(id), uint64(spot.Addr - e.Symbol.Addr)})
		}
	}
	return offsets
}
