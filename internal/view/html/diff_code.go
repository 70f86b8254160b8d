package html

import (
	"strings"

	"github.com/hotasm/hotasm/internal/debuginfo"
	"github.com/hotasm/hotasm/internal/diff"
	"github.com/hotasm/hotasm/internal/view/spell"
)

// alignedCode is a function's two builds, by source line and again in address order.
type alignedCode struct {
	Sections []alignedSection `json:"sections"`
	Code     []alignedRow     `json:"code"`

	hasSource bool
}

type alignedSection struct {
	change
	Function string        `json:"function"`
	File     string        `json:"file,omitempty"`
	Inlined  bool          `json:"inlined,omitempty"`
	Lines    []alignedLine `json:"lines"`
}

type alignedLine struct {
	change
	Match        string       `json:"match"`
	Old          *alignedText `json:"old,omitempty"`
	New          *alignedText `json:"new,omitempty"`
	Minor        bool         `json:"minor,omitempty"`
	Instructions []alignedRow `json:"instructions"`
}

type alignedText struct {
	Line   debuginfo.Line `json:"line"`
	Source string         `json:"source,omitempty"`
}

type alignedRow struct {
	Old   *alignedInst `json:"old,omitempty"`
	New   *alignedInst `json:"new,omitempty"`
	Minor bool         `json:"minor,omitempty"`
}

type alignedInst struct {
	Address string  `json:"address"`
	Text    string  `json:"text"`
	Period  float64 `json:"period,omitempty"`
	Cause   bool    `json:"cause,omitempty"`
	// From is set in address order, for the first instruction of a stretch from one line.
	From *alignedText `json:"from,omitempty"`
}

func alignedOf(f *diff.Function, words *spell.Comparison) alignedCode {
	asm := spell.Asm{Labels: true, Short: &words.Names}
	rows := f.Code()
	code := alignedCode{Code: rowsOf(rows, asm)}
	for _, s := range f.Sections {
		section := alignedSection{change: changeOf(s.Change), Function: words.Names.Of(s.Name), File: s.File, Inlined: s.Inlined}
		for _, l := range s.Lines {
			line := alignedLine{changeOf(l.Change), l.Match.String(), textOf(l.OldSource), textOf(l.NewSource), l.Minor, rowsOf(l.Rows, asm)}
			section.Lines = append(section.Lines, line)
		}
		code.Sections = append(code.Sections, section)
	}
	var last [2]*diff.Source
	for i, row := range rows {
		shown := [2]*alignedInst{code.Code[i].Old, code.Code[i].New}
		for side, in := range []*diff.Inst{row.OldInst, row.NewInst} {
			if in != nil && in.Source != last[side] {
				last[side] = in.Source
				shown[side].From = textOf(in.Source)
				code.hasSource = code.hasSource || in.Source.Text != ""
			}
		}
	}
	return code
}

func textOf(source *diff.Source) *alignedText {
	if source == nil {
		return nil
	}
	return &alignedText{source.Number, strings.TrimSpace(source.Text)}
}

func rowsOf(rows []diff.Row, asm spell.Asm) []alignedRow {
	instOf := func(in *diff.Inst) *alignedInst {
		if in == nil {
			return nil
		}
		text := asm.Append(nil, in.Function, in.Index)
		return &alignedInst{Address: string(spell.AppendHex(nil, in.Addr())), Text: string(text), Period: in.Cost.Period, Cause: in.LikelyCause}
	}
	out := make([]alignedRow, len(rows))
	for i, row := range rows {
		out[i] = alignedRow{instOf(row.OldInst), instOf(row.NewInst), row.Minor}
	}
	return out
}
