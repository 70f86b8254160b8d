package html

import (
	"path/filepath"
	"strings"

	"github.com/hotasm/hotasm/internal/debuginfo"
	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/view/spell"
)

// finding is a cause of time, as the page lists it.
type finding struct {
	Kind    string  `json:"kind"`
	Percent float64 `json:"percent"`
	Origin  target  `json:"origin"`
	Source  string  `json:"source,omitempty"`
	Text    string  `json:"text"`
	Advice  string  `json:"advice,omitempty"`
	// Evidence has the text of each instruction for its name.
	Evidence []target `json:"evidence,omitempty"`
}

func (w *writer) findings(length int) (all []finding) {
	found, _ := first(w.catalog.Findings(), length)
	for _, f := range found {
		listed := finding{Kind: spell.FindingKind(f), Percent: rounded(f.Percent), Origin: w.origin(f), Text: f.Text, Advice: f.Advice}
		if w.catalog.Source != nil {
			listed.Source = strings.TrimSpace(f.Source)
		}
		for _, e := range f.Evidence {
			t := w.target(e.Entry.Function, e.Address().Addr)
			t.Name = string(w.appendInstruction(nil, e.Function, e.Index))
			listed.Evidence = append(listed.Evidence, t)
		}
		all = append(all, listed)
	}
	return all
}

func (w *writer) origin(f *listing.Finding) target {
	t := unnamed(filepath.Base(f.Binary))
	if e := w.catalog.EntryAt(f.Origin.Image, f.Origin.Addr); e != nil {
		t = w.target(e.Function, f.Origin.Addr)
	}
	if f.File != "" && w.catalog.Source != nil {
		t.Where = position(f.File, debuginfo.Line(f.Number))
	}
	return t
}
