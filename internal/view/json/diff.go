package json

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/hotasm/hotasm/internal/diff"
	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/view/spell"
)

// WriteDiff writes a comparison as one document.
func WriteDiff(w io.Writer, d *diff.Diff) error {
	_, err := w.Write(append(appendDiff(nil, d), '\n'))
	return err
}

// appendDiff appends the document that docs/diff.md describes.
func appendDiff(dst []byte, d *diff.Diff) []byte {
	unit := "events"
	if d.Timer {
		unit = "ns"
	}
	dst = AppendList(append(dst, `{"schema":1,"recordings":`...), []string{d.Old.Name(), d.New.Name()}, AppendString)
	dst = fmt.Appendf(dst, `,"runs":[%d,%d]`, d.Old.Runs(), d.New.Runs())
	if before, after := d.Old.Elapsed(), d.New.Elapsed(); before > 0 && after > 0 {
		dst = fmt.Appendf(dst, `,"elapsed":[%d,%d]`, before, after)
	}
	dst = AppendFlag(dst, `,"children":`, d.Children)
	dst = AppendString(append(dst, `,"event":`...), d.New.Event())
	dst = AppendList(append(dst, `,"events":`...), []string{d.Old.Event(), d.New.Event()}, AppendString)
	dst = AppendString(append(dst, `,"unit":`...), unit)
	dst = appendChange(append(dst, `,"total":{`...), d.Total)
	dst = AppendList(append(dst, `},"functions":`...), d.Functions, appendChangedFunction)
	dst = appendChangedFindings(dst, d)
	if notes := d.Notes(); len(notes) > 0 {
		dst = AppendList(append(dst, `,"notes":`...), notes, AppendString)
	}
	return append(dst, '}')
}

// appendMean appends a number after a prefix. That of a single run is whole.
func appendMean(dst []byte, prefix string, mean float64) []byte {
	if mean != math.Trunc(mean) {
		mean = math.Round(100*mean) / 100
	}
	return strconv.AppendFloat(append(dst, prefix...), mean, 'f', -1, 64)
}

// appendChange appends the first members of an object.
func appendChange(dst []byte, c diff.Change) []byte {
	dst = spell.AppendDecimal(spell.AppendDecimal(dst, `"samples":[`, c.Old.Samples), ",", c.New.Samples)
	dst = appendMean(appendMean(dst, `],"period":[`, c.Old.Period), ",", c.New.Period)
	dst = appendMean(dst, `],"change":`, c.Delta())
	if percent, ok := c.Percent(); ok {
		dst = strconv.AppendFloat(append(dst, `,"percent":`...), percent, 'f', 4, 64)
	}
	dst = strconv.AppendFloat(append(dst, `,"noise":`...), c.Noise, 'f', 0, 64)
	return strconv.AppendBool(append(dst, `,"significant":`...), c.Significant())
}

func appendChangedFunction(dst []byte, f *diff.Function) []byte {
	dst = AppendString(append(dst, "\n{\"name\":"...), f.Name)
	dst = AppendKnown(AppendKnown(AppendKnown(dst, `,"image":`, f.Image), `,"file":`, f.File), `,"reason":`, f.Reason)
	dst = appendChange(append(dst, ','), f.Change)
	if f.OldInlined || f.NewInlined {
		dst = AppendList(append(dst, `,"inlined":`...), []bool{f.OldInlined, f.NewInlined}, strconv.AppendBool)
	}
	if f.Reason == "" {
		dst = AppendList(append(dst, `,"symbols":`...), [][]*listing.Entry{f.OldParts, f.NewParts}, func(dst []byte, parts []*listing.Entry) []byte {
			return AppendList(dst, parts, func(dst []byte, e *listing.Entry) []byte { return AppendString(dst, spell.Title(e)) })
		})
	}
	if f.Sections != nil {
		dst = AppendList(append(dst, `,"sections":`...), f.Sections, appendSection)
	}
	return append(dst, '}')
}

func appendSection(dst []byte, s *diff.Section) []byte {
	dst = appendChange(append(dst, "\n{"...), s.Change)
	dst = AppendFlag(AppendKnown(AppendKnown(dst, `,"function":`, s.Name), `,"file":`, s.File), `,"inlined":`, s.Inlined)
	return append(AppendList(append(dst, `,"lines":`...), s.Lines, appendChangedLine), '}')
}

func appendChangedLine(dst []byte, line *diff.Line) []byte {
	dst = appendChange(append(dst, "\n{"...), line.Change)
	dst = AppendFlag(AppendString(append(dst, `,"match":`...), line.Match.String()), `,"minor":`, line.Minor)
	for side, source := range []*diff.Source{line.OldSource, line.NewSource} {
		if source != nil {
			dst = spell.AppendDecimal(append(dst, sideKeys[side]...), `"line":`, uint64(source.Number))
			dst = append(AppendKnown(dst, `,"source":`, source.Text), '}')
		}
	}
	return append(AppendList(append(dst, `,"instructions":`...), line.Rows, appendChangedRow), '}')
}

var sideKeys = [2]string{`,"old":{`, `,"new":{`}

func appendChangedRow(dst []byte, row diff.Row) []byte {
	from := len(dst)
	for side, in := range []*diff.Inst{row.OldInst, row.NewInst} {
		if in == nil {
			continue
		}
		dst = AppendAddress(append(append(dst, sideKeys[side]...), `"address":`...), in.Addr())
		dst = AppendString(append(dst, `,"text":`...), spell.Asm{Labels: true}.Append(nil, in.Function, in.Index))
		if in.Cost.Samples > 0 {
			dst = appendMean(spell.AppendDecimal(dst, `,"samples":`, in.Cost.Samples), `,"period":`, in.Cost.Period)
		}
		dst = append(AppendFlag(dst, `,"likely_cause":`, in.LikelyCause), '}')
	}
	// The first member's comma becomes the brace.
	return append(AppendFlag(slices.Replace(dst, from, from+1, '{'), `,"minor":`, row.Minor), '}')
}
