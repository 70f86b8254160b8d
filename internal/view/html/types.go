package html

import (
	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/view/spell"
)

// typeTables is the samples by the data that they touched.
type typeTables struct {
	Types   []typeTable `json:"types"`
	Typed   cost        `json:"typed"`
	Untyped []miss      `json:"untyped,omitempty"`
	Notes   []string    `json:"notes"` // by event
}

type typeTable struct {
	Name   string  `json:"name"`
	Image  string  `json:"image"`
	Cost   cost    `json:"cost"`
	Fields []field `json:"fields"` // the whole type, and then its members, each before those inside it
}

type field struct {
	Depth   int      `json:"depth,omitempty"`
	Type    string   `json:"type,omitempty"`
	Name    string   `json:"name,omitempty"`
	Offset  string   `json:"offset"`
	Size    uint64   `json:"size"`
	Hole    bool     `json:"hole,omitempty"`
	NewLine uint64   `json:"newLine,omitempty"`
	Cost    cost     `json:"cost,omitempty"`
	Traffic []string `json:"traffic"` // by event
}

// typeTables returns nil if no sample has a type.
func (w *writer) typeTables() *typeTables {
	if !w.catalog.Types {
		return nil
	}
	sums := w.catalog.DataTypes()
	if len(sums.Types) == 0 {
		return nil
	}
	tables := &typeTables{Typed: w.share(sums.Typed)}
	for _, use := range sums.Types {
		tables.Types = append(tables.Types, typeTable{use.Name, use.Image.Name, w.share(use.Costs), w.appendFields(nil, use, &use.Field, 0)})
	}
	for _, u := range sums.Untyped {
		tables.Untyped = append(tables.Untyped, miss{Reason: u.Reason, Cost: w.share(u.Costs)})
	}
	for event := range w.catalog.Events {
		tables.Notes = append(tables.Notes, spell.SkidNote(w.catalog, event))
	}
	return tables
}

// appendFields leaves a member that has no samples unopened, which keeps a struct of structs readable.
func (w *writer) appendFields(dst []field, use *listing.TypeUse, f *listing.Field, depth int) []field {
	traffic := make([]string, len(f.Costs))
	for event := range traffic {
		traffic[event] = spell.Traffic(&f.Traffic, event)
	}
	dst = append(dst, field{
		Depth: depth, Type: f.TypeName, Name: spell.Declarator(f), Offset: spell.Number(f.Offset), Size: f.Size,
		Hole: f.Hole, NewLine: f.NewLine, Traffic: traffic,
		Cost: figures(f.Costs, func(event int) float64 { return w.catalog.Percent(w.Measure, f.Costs, use.Costs, event) }),
	})
	if f.Costs.Samples() > 0 {
		for i := range f.Fields {
			dst = w.appendFields(dst, use, &f.Fields[i], depth+1)
		}
	}
	return dst
}
