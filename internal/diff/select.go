package diff

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/resolve"
)

// selectFunctions returns the rows that [Options.Symbol] names. If there is but one, it adopts its inlined copies.
func (d *Diff) selectFunctions(notFound error) ([]*Function, error) {
	named := slices.Concat(d.New.named, d.Old.named)
	for _, e := range named {
		if row := d.wholes.blind[filepath.Base(e.Image.Name)]; row != nil {
			return nil, fmt.Errorf("%s cannot be compared: %s", d.Symbol, row.Reason)
		}
	}
	rows := slices.DeleteFunc(slices.Clone(d.Functions), func(f *Function) bool {
		isNamed := func(e *listing.Entry) bool { return slices.Contains(named, e) }
		return f.Name != d.Symbol && !slices.ContainsFunc(slices.Concat(f.OldParts, f.NewParts), isNamed)
	})
	functions := listing.Functions(named)
	copies := slices.DeleteFunc(named, func(e *listing.Entry) bool { return e.Inlined == "" })
	if len(rows) <= 1 && len(copies) > 0 {
		if len(rows) == 0 {
			rows = []*Function{{Name: d.Symbol, Image: copies[0].Image.Name}}
		}
		d.adoptions.selected = rows[0]
		d.adoptions.pattern = resolve.NewPattern(d.Symbol).Fit(functions)
		for _, e := range copies {
			d.adoptions.images[e.Image] = true
		}
	}
	if len(rows) == 0 {
		return nil, cmp.Or(notFound, d.notSampled())
	}
	return rows, nil
}

func (d *Diff) notSampled() error {
	return fmt.Errorf("%s has no samples of %s", d.Symbol, d.New.Event())
}
