package html

import (
	"maps"
	"slices"

	"github.com/hotasm/hotasm/internal/debuginfo"
	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/parallel"
	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/internal/short"
	"github.com/hotasm/hotasm/internal/view/spell"
)

// typeTables is the samples by the data that they touched.
type typeTables struct {
	Types   []typeTable `json:"types"`
	More    int         `json:"more,omitempty"`
	Typed   cost        `json:"typed"`
	Untyped []miss      `json:"untyped,omitempty"`
	Notes   []string    `json:"notes"` // by event
}

type typeTable struct {
	Name   string  `json:"name"`
	Whole  string  `json:"whole,omitempty"`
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
	// Sites are the hottest instructions that touch it, unless they are listed with its members.
	Sites     []target `json:"sites,omitempty"`
	MoreSites int      `json:"moreSites,omitempty"`
}

// packTypes returns the element of the types, if any sample has one.
func (w *writer) packTypes(sums *listing.TypeProfile) []byte {
	if len(sums.Types) == 0 {
		return nil
	}
	w.tables = map[*debuginfo.Type]string{}
	for _, use := range sums.Types {
		w.tables[use.Type] = use.Name
	}
	return packWithin(w.room(typesShare), "types", len(sums.Types), func(n int) *typeTables { return w.typeTables(sums, n) })
}

// typeTables lays out the n hottest types.
func (w *writer) typeTables(sums *listing.TypeProfile, n int) *typeTables {
	uses, more := first(sums.Types, n)
	names := short.New(slices.Collect(maps.Values(w.tables)))
	tables := &typeTables{Types: make([]typeTable, len(uses)), More: more, Typed: w.share(sums.Typed)}
	parallel.Each(len(uses), func(i int) {
		use := uses[i]
		name := names.Of(use.Name)
		tables.Types[i] = typeTable{name, unless(use.Name, name), use.Image.Name, w.share(use.Costs), w.appendFields(nil, use, &use.Field, 0)}
	})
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
	percents := func(costs profile.Costs) cost {
		return figures(costs, func(event int) float64 { return w.catalog.Percent(w.Measure, costs, use.Costs, event) })
	}
	row := field{
		Depth: depth, Type: w.typeName(f.TypeName), Name: spell.Declarator(f), Offset: spell.Number(f.Offset), Size: f.Size,
		Hole: f.Hole, NewLine: f.NewLine, Traffic: traffic, Cost: percents(f.Costs),
	}
	if len(f.Fields) == 0 {
		const most = 20
		var sites []listing.AccessSite
		sites, row.MoreSites = first(f.Sites(), most)
		for _, site := range sites {
			t := w.target(site.Function, site.Addr)
			t.Cost = percents(site.Costs)
			row.Sites = append(row.Sites, t)
		}
	}
	dst = append(dst, row)
	if f.Costs.Samples() > 0 {
		for i := range f.Fields {
			dst = w.appendFields(dst, use, &f.Fields[i], depth+1)
		}
	}
	return dst
}

func (w *writer) typeName(whole string) string {
	return w.typeNames.Get(whole, func() string { return w.names.Of(whole) })
}
