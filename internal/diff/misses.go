package diff

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/hotasm/hotasm/internal/image"
)

// Unannotated is the name of the samples that are in no known function.
const Unannotated = "[not annotated]"

// addMisses adds a row for each binary that has samples in no function. If one side knows none of a binary's
// functions, the other's go into that row too, or each would seem to have appeared from nothing.
func (d *Diff) addMisses() {
	w := &d.wholes
	w.unnamed, w.blind = map[string]*Function{}, map[string]*Function{}
	for _, s := range d.sides() {
		images := s.images()
		for _, m := range s.Catalog.Unnamed() {
			if s.cost(m.Costs).Samples == 0 {
				continue
			}
			name := filepath.Base(m.Image)
			reason := s.Name() + ": " + m.Reason
			if w.unnamed[name] == nil {
				w.unnamed[name] = &Function{Name: Unannotated, Image: m.Image, Reason: reason}
				d.Functions = append(d.Functions, w.unnamed[name])
			}
			if !slices.ContainsFunc(images, func(img *image.Image) bool { return filepath.Base(img.Name) == name }) {
				w.blind[name] = w.unnamed[name]
				w.blind[name].Reason = reason
			}
		}
	}
}

// noteMisses warns of each binary that has a hundredth of either side's samples in no function.
func (d *Diff) noteMisses() {
	for _, row := range d.Functions {
		if row.Name == Unannotated && (100*row.Old.Samples >= d.Total.Old.Samples || 100*row.New.Samples >= d.Total.New.Samples) {
			d.note(fmt.Sprintf("samples in %s are compared as a whole: %s", row.Image, row.Reason))
		}
	}
}
