package diff

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/hotasm/hotasm/internal/listing"
)

// selectFunction keeps the functions that have a name. If there is but one, its inlined copies count for it.
func (d *Diff) selectFunction(symbol string, blind map[string]*Function) error {
	before, oldErr := d.Old.Catalog.Named(symbol)
	after, newErr := d.New.Catalog.Named(symbol)
	selected := slices.Concat(before.Entries, after.Entries)
	for _, e := range selected {
		if row := blind[filepath.Base(e.Image.Name)]; row != nil {
			return fmt.Errorf("%s cannot be compared: %s", symbol, row.Reason)
		}
	}
	d.Functions = slices.DeleteFunc(d.Functions, func(f *Function) bool {
		return f.Name != symbol && !slices.ContainsFunc(slices.Concat(f.OldParts, f.NewParts), func(e *listing.Entry) bool {
			return slices.Contains(selected, e)
		})
	})
	// Where a function was inlined in one build only, its cost there is in the copies.
	outOfLine := func(e *listing.Entry) bool { return e.Inlined == "" }
	oldCopies := slices.DeleteFunc(slices.Clone(before.Entries), outOfLine)
	newCopies := slices.DeleteFunc(slices.Clone(after.Entries), outOfLine)
	if len(d.Functions) <= 1 && len(oldCopies)+len(newCopies) > 0 {
		whole := &Function{Name: symbol, Image: slices.Concat(newCopies, oldCopies)[0].Image.Name}
		if len(d.Functions) == 1 {
			whole = d.Functions[0]
		}
		whole.OldParts, whole.NewParts = withCopies(whole.OldParts, oldCopies), withCopies(whole.NewParts, newCopies)
		d.weigh(whole)
		d.Functions = []*Function{whole}
	}
	if len(d.Functions) == 0 {
		return cmp.Or(newErr, oldErr, fmt.Errorf("%s has no samples of %s", symbol, d.New.Event()))
	}
	return nil
}

// withCopies adds the inlined copies that are not inside one of the parts already.
func withCopies(parts, copies []*listing.Entry) []*listing.Entry {
	for _, c := range copies {
		if !slices.ContainsFunc(parts, func(e *listing.Entry) bool { return e.Image == c.Image && e.Symbol == c.Symbol }) {
			parts = append(parts, c)
		}
	}
	return parts
}
