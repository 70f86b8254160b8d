package html

import (
	"cmp"
	"io"
	"slices"
	"strconv"

	"github.com/hotasm/hotasm/internal/diff"
	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/view/spell"
)

// MostAligned is how many of the functions that changed a page takes.
const MostAligned = 300

// The bytes that a comparison's page has for its flame graphs, and for all else.
const diffTreeRoom, diffRoom = 1 << 20, 8 << 20

// comparison is what the page reads first. The trees and each aligned function are packed apart.
type comparison struct {
	Recordings [2]string         `json:"recordings"`
	Measured   [2]string         `json:"measured"`
	Legend     []string          `json:"legend"`
	Timer      bool              `json:"timer"`
	Total      change            `json:"total"`
	Functions  []changedFunction `json:"functions"`
	Findings   []changedFinding  `json:"findings"`
	Notes      []string          `json:"notes"`
	First      string            `json:"first,omitempty"` // the id of the function to open with
	HasSource  bool              `json:"hasSource"`
}

// change has the keys of the JSON view.
type change struct {
	Period      [2]float64 `json:"period"`
	Change      float64    `json:"change"`
	Percent     *float64   `json:"percent,omitempty"`
	Noise       float64    `json:"noise"`
	Significant bool       `json:"significant"`
}

func changeOf(c diff.Change) change {
	out := change{Period: [2]float64{c.Old.Period, c.New.Period}, Change: c.Delta(), Noise: c.Noise, Significant: c.Significant()}
	if percent, known := c.Percent(); known {
		out.Percent = &percent
	}
	return out
}

type changedFunction struct {
	change
	Name   string `json:"name"`
	Whole  string `json:"whole"`
	Where  string `json:"where"`
	Reason string `json:"reason,omitempty"` // why it cannot be opened
	ID     string `json:"id,omitempty"`     // of the element with its code
}

type changedFinding struct {
	change
	Came  bool   `json:"came"`
	Kind  string `json:"kind"`
	Place string `json:"place"`
	Text  string `json:"text"`
}

// WriteDiff writes a comparison's page.
func WriteDiff(w io.Writer, d *diff.Diff) error {
	dst := page{
		body:   "diff.html",
		styles: []string{"theme.css", "page.css", "flame.css", "diff.css"},
		scripts: []string{
			"dom.js", "theme.js", "syntax.js", "packed.js", "calltree.js", "flame.js",
			"changes.js", "aligned.js", "difftable.js", "diffflame.js", "diff.js",
		},
	}.appendHead(nil)
	words := spell.NewComparison(d)
	index := comparison{
		Recordings: [2]string{d.Old.Name(), d.New.Name()},
		Measured:   [2]string{spell.Measured(&d.Old, d.Total.Old), spell.Measured(&d.New, d.Total.New)},
		Legend:     words.Legend(),
		Timer:      d.Timer,
		Total:      changeOf(d.Total),
		Notes:      d.Notes(),
	}
	ids := map[*diff.Function]string{}
	for _, f := range d.Aligned() {
		id := "function-" + strconv.Itoa(slices.Index(d.Functions, f)+1)
		code := alignedOf(f, words)
		element := appendPacked(nil, "code-of-"+id, code)
		if len(dst)+len(element) <= diffRoom {
			dst = append(dst, element...)
			ids[f] = id
			index.First = cmp.Or(index.First, id)
			index.HasSource = index.HasSource || code.hasSource
		}
	}
	for _, f := range d.Functions {
		row := changedFunction{changeOf(f.Change), words.Names.Of(f.Title), f.Title, spell.Where(f, false), "", ids[f]}
		if row.ID == "" {
			row.Reason = whyClosed(f)
		}
		index.Functions = append(index.Functions, row)
	}
	for _, f := range d.Findings() {
		index.Findings = append(index.Findings, changedFinding{changeOf(f.Change), f.Came, spell.FindingKind(f.Finding), spell.FindingPlace(f.Finding, false), f.Text})
	}
	if calls := d.Calls(); calls != nil {
		dst = append(dst, packChangedTrees(calls)...)
	}
	_, err := w.Write(appendPacked(dst, "diff", index))
	return err
}

// whyClosed says why a row that has no code on the page lacks it, if a reader would expect any.
func whyClosed(f *diff.Function) string {
	lacking := slices.ContainsFunc(slices.Concat(f.OldParts, f.NewParts), func(e *listing.Entry) bool { return e.Lack() != nil })
	switch {
	case f.Name == diff.Unannotated:
		return f.Reason
	case !f.Significant() || f.Reason != "":
		return ""
	case lacking:
		return "its code was not found"
	}
	return "left off the page; hotasm diff -s shows it"
}
