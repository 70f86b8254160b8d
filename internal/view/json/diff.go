package json

import (
	"io"
	"math"
	"time"

	"github.com/hotasm/hotasm/internal/analysis/findings"
	"github.com/hotasm/hotasm/internal/debuginfo"
	"github.com/hotasm/hotasm/internal/diff"
	"github.com/hotasm/hotasm/internal/view/spell"
)

// In a comparison, a pair has the old side first.
type comparison struct {
	Schema     int               `json:"schema"`
	Recordings [2]string         `json:"recordings"`
	Runs       [2]int            `json:"runs"`
	Elapsed    [2]time.Duration  `json:"elapsed,omitzero"`
	Children   bool              `json:"children,omitempty"`
	Event      string            `json:"event"`
	Events     [2]string         `json:"events"`
	Unit       string            `json:"unit"`
	Total      change            `json:"total"`
	Functions  []changedFunction `json:"functions"`
	Findings   []changedFinding  `json:"findings,omitempty"`
	Notes      []string          `json:"notes,omitempty"`
}

type change struct {
	Samples     [2]uint64  `json:"samples"`
	Period      [2]float64 `json:"period"`
	Change      float64    `json:"change"`
	Percent     *float64   `json:"percent,omitempty"`
	Noise       float64    `json:"noise"`
	Significant bool       `json:"significant"`
}

type changedFunction struct {
	Name   string `json:"name"`
	Image  string `json:"image,omitempty"`
	File   string `json:"file,omitempty"`
	Reason string `json:"reason,omitempty"`
	change
	Inlined  [2]bool          `json:"inlined,omitzero"`
	Symbols  [2][]string      `json:"symbols,omitzero"`
	Sections []changedSection `json:"sections,omitzero"`
}

type changedSection struct {
	change
	Function string        `json:"function,omitempty"`
	File     string        `json:"file,omitempty"`
	Inlined  bool          `json:"inlined,omitempty"`
	Lines    []changedLine `json:"lines"`
}

type changedLine struct {
	change
	Match        string       `json:"match"`
	Minor        bool         `json:"minor,omitempty"`
	Old          *sourceLine  `json:"old,omitempty"`
	New          *sourceLine  `json:"new,omitempty"`
	Instructions []changedRow `json:"instructions"`
}

type sourceLine struct {
	Line   debuginfo.Line `json:"line"`
	Source string         `json:"source,omitempty"`
}

type changedRow struct {
	Old   *comparedInst `json:"old,omitempty"`
	New   *comparedInst `json:"new,omitempty"`
	Minor bool          `json:"minor,omitempty"`
}

type comparedInst struct {
	Address     string   `json:"address"`
	Text        string   `json:"text"`
	Samples     uint64   `json:"samples,omitempty"`
	Period      *float64 `json:"period,omitempty"`
	LikelyCause bool     `json:"likely_cause,omitempty"`
}

type changedFinding struct {
	Kind     findings.Kind `json:"kind"`
	Came     bool          `json:"came"`
	Function string        `json:"function,omitempty"`
	File     string        `json:"file,omitempty"`
	Line     int           `json:"line,omitempty"`
	Text     string        `json:"text,omitempty"`
	change
}

// WriteDiff writes the document that docs/diff.md describes.
func WriteDiff(w io.Writer, d *diff.Diff) error {
	doc := comparison{
		Schema:     1,
		Recordings: [2]string{d.Old.Name(), d.New.Name()},
		Runs:       [2]int{d.Old.Runs(), d.New.Runs()},
		Children:   d.Children,
		Event:      d.New.Event(),
		Events:     [2]string{d.Old.Event(), d.New.Event()},
		Unit:       "events",
		Total:      newChange(d.Total),
		Functions:  each(d.Functions, newChangedFunction),
		Findings:   each(d.Findings(), newChangedFinding),
		Notes:      d.Notes(),
	}
	if d.Timer {
		doc.Unit = "ns"
	}
	if before, after := d.Old.Elapsed(), d.New.Elapsed(); before > 0 && after > 0 {
		doc.Elapsed = [2]time.Duration{before, after}
	}
	return writeValue(w, doc)
}

func newChange(c diff.Change) change {
	out := change{
		Samples:     [2]uint64{c.Old.Samples, c.New.Samples},
		Period:      [2]float64{rounded(c.Old.Period), rounded(c.New.Period)},
		Change:      rounded(c.Delta()),
		Noise:       math.Round(c.Noise),
		Significant: c.Significant(),
	}
	if percent, ok := c.Percent(); ok {
		out.Percent = new(math.Round(1e4*percent) / 1e4)
	}
	return out
}

func newChangedFunction(f *diff.Function) changedFunction {
	out := changedFunction{Name: f.Name, Image: f.Image, File: f.File, Reason: f.Reason, change: newChange(f.Change)}
	out.Inlined = [2]bool{f.OldInlined, f.NewInlined}
	if f.Reason == "" {
		out.Symbols = [2][]string{each(f.OldParts, spell.Title), each(f.NewParts, spell.Title)}
	}
	if f.Sections != nil {
		out.Sections = each(f.Sections, newChangedSection)
	}
	return out
}

func newChangedSection(s *diff.Section) changedSection {
	return changedSection{newChange(s.Change), s.Name, s.File, s.Inlined, each(s.Lines, newChangedLine)}
}

func newChangedLine(line *diff.Line) changedLine {
	return changedLine{
		change:       newChange(line.Change),
		Match:        line.Match.String(),
		Minor:        line.Minor,
		Old:          newSourceLine(line.OldSource),
		New:          newSourceLine(line.NewSource),
		Instructions: each(line.Rows, newChangedRow),
	}
}

func newSourceLine(source *diff.Source) *sourceLine {
	if source == nil {
		return nil
	}
	return &sourceLine{source.Number, source.Text}
}

func newChangedRow(row diff.Row) changedRow {
	return changedRow{newComparedInst(row.OldInst), newComparedInst(row.NewInst), row.Minor}
}

func newComparedInst(in *diff.Inst) *comparedInst {
	if in == nil {
		return nil
	}
	text := spell.Asm{Labels: true}.Append(nil, in.Function, in.Index)
	out := &comparedInst{Address: hexAddress(in.Addr()), Text: string(text), Samples: in.Cost.Samples, LikelyCause: in.LikelyCause}
	if out.Samples > 0 {
		out.Period = new(rounded(in.Cost.Period))
	}
	return out
}

func newChangedFinding(f diff.Finding) changedFinding {
	return changedFinding{f.Cause, f.Came, f.Function, f.File, f.Number, f.Text, newChange(f.Change)}
}
