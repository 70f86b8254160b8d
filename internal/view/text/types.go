package text

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/hotasm/hotasm/internal/analysis/datatype"
	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/printable"
	"github.com/hotasm/hotasm/internal/view/spell"
)

// WriteTypes writes each type's layout with the samples of its members, as perf annotate --data-type does. Holes,
// cache lines and the kinds of access are added as comments.
func WriteTypes(w io.Writer, p *listing.Catalog, types []*listing.TypeUse, style Style) error {
	var dst []byte
	for event := range p.Events {
		if note := spell.SkidNote(p, event); note != "" {
			dst = fmt.Appendf(dst, "# %s\n\n", note)
		}
	}
	style.Compact = false
	for _, events := range style.EventSets(p) {
		for _, use := range types {
			if slices.ContainsFunc(events, func(event int) bool { return use.Costs.At(event).Samples > 0 }) {
				table := typeTable{newColumns(style, p, events), use}
				dst = table.append(dst)
			}
		}
	}
	_, err := w.Write(dst)
	return err
}

type typeTable struct {
	columns
	use *listing.TypeUse
}

func (t *typeTable) append(dst []byte) []byte {
	var samples uint64
	for _, event := range t.events {
		samples += t.use.Costs.At(event).Samples
	}
	title := fmt.Sprintf("Annotate type: '%s' in %s (%d samples):", t.use.Name, t.use.Image.Name, samples)
	dst = append(t.paint(printable.Append(dst, title), len(dst), bold), '\n')
	if len(t.catalog.Events) > 1 {
		for i, event := range t.events {
			dst = fmt.Appendf(dst, " event[%d] = %s\n", i, printable.String(t.catalog.Events[event].Name))
		}
	}
	dst = fmt.Appendf(dst, "%s\n%*s %10s %10s  field\n", strings.Repeat("=", 76), len(t.events)*t.cell(), t.Value.Title(), "offset", "size")
	return append(t.appendField(dst, &t.use.Field, 0), '\n')
}

func (t *typeTable) appendField(dst []byte, f *listing.Field, depth int) []byte {
	const indent = 4
	margin := len(t.events)*t.cell() + len(" 1234567890 1234567890  ") + indent*depth
	comment := func(text string) {
		dst = t.paint(append(append(append(dst, "/* "...), text...), " */"...), len(dst), faint)
	}
	if f.NewLine != 0 {
		dst = spell.AppendBlanks(dst, margin)
		comment(fmt.Sprintf("--- cache line %d, from %#x ---", f.NewLine, f.NewLine*datatype.CacheLine(t.use.Image.Arch)))
		dst = append(dst, '\n')
	}
	if f.Hole {
		dst = spell.AppendBlanks(dst, margin)
		comment(fmt.Sprintf("%d-byte hole at %s", f.Size, spell.Number(f.Offset)))
		return append(dst, '\n')
	}

	for _, event := range t.events {
		dst = t.appendValue(dst, f.Costs.At(event), t.catalog.Percent(t.Measure, f.Costs, t.use.Costs, event))
	}
	dst = fmt.Appendf(dst, " %10s %10s  %*s%s\t%s", spell.Number(f.Offset), spell.Number(f.Size), indent*depth, "",
		printable.String(f.TypeName), spell.Declarator(f))
	if len(f.Fields) == 0 {
		dst = append(dst, ';')
		if traffic := spell.Traffic(&f.Traffic, t.events...); traffic != "" {
			dst = append(dst, '\t')
			comment(traffic)
		}
		return append(dst, '\n')
	}
	dst = append(dst, " {\n"...)
	for i := range f.Fields {
		dst = t.appendField(dst, &f.Fields[i], depth+1)
	}
	return append(spell.AppendBlanks(dst, margin), "};\n"...)
}

// WriteTypeStats writes how many samples got a type, and why the rest did not.
func WriteTypeStats(w io.Writer, types *listing.TypeProfile) error {
	var reasons []byte
	ok, bad := types.Typed.Samples(), uint64(0)
	for _, u := range types.Untyped {
		bad += u.Costs.Samples()
		reasons = fmt.Appendf(reasons, "%10d : %s\n", u.Costs.Samples(), u.Reason)
	}
	percent := 100 / float64(max(ok+bad, 1))
	_, err := fmt.Fprintf(w, "Annotate data type stats:\ntotal %d, ok %d (%.1f%%), bad %d (%.1f%%)\n%s\n%s\n",
		ok+bad, ok, float64(ok)*percent, bad, float64(bad)*percent, strings.Repeat("-", 59), reasons)
	return err
}
