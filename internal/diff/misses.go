package diff

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/hotasm/hotasm/internal/listing"
)

// Unannotated is the name of the samples that are in no known function.
const Unannotated = "[not annotated]"

// addMisses adds a row for each binary that has samples in no function. If one recording knows none of a binary's
// functions, the other's go into that row too, or each would seem to have appeared from nothing. It returns
// those rows, by the binary's file name.
func (d *Diff) addMisses() (blind map[string]*Function) {
	rows, blind := map[string]*Function{}, map[string]*Function{}
	var added []*Function
	for _, s := range []*Side{&d.Old, &d.New} {
		for _, m := range s.Catalog.Unnamed() {
			cost, name := s.cost(m.Costs), filepath.Base(m.Image)
			if cost.Samples == 0 {
				continue
			}
			if rows[name] == nil {
				rows[name] = &Function{Name: Unannotated, Image: m.Image, Reason: s.Name + ": " + m.Reason}
				added = append(added, rows[name])
			}
			change := Change{New: cost}
			if s == &d.Old {
				change = Change{Old: cost}
			}
			rows[name].Change = d.sum(rows[name].Change, change)
			if !slices.ContainsFunc(s.Catalog.Entries, func(e *listing.Entry) bool { return filepath.Base(e.Image.Name) == name }) {
				blind[name], rows[name].Reason = rows[name], s.Name+": "+m.Reason
			}
		}
	}
	d.Functions = slices.DeleteFunc(d.Functions, func(f *Function) bool {
		row := blind[filepath.Base(f.Image)]
		if row != nil {
			row.Change = d.sum(row.Change, f.Change)
		}
		return row != nil
	})
	d.Functions = append(d.Functions, added...)

	// A binary with a hundredth of either recording is worth a warning.
	for _, row := range added {
		if 100*row.Old.Samples >= d.Total.Old.Samples || 100*row.New.Samples >= d.Total.New.Samples {
			d.note(fmt.Sprintf("samples in %s are compared as a whole: %s", row.Image, row.Reason))
		}
	}
	return blind
}
