package text

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/hotasm/hotasm/internal/diff"
	"github.com/hotasm/hotasm/internal/printable"
	"github.com/hotasm/hotasm/internal/view/spell"
)

// WriteDiffMarkdown writes the verdict and a table of the changes that are more than noise, for a pull request.
func WriteDiffMarkdown(w io.Writer, d *diff.Diff, style DiffStyle) error {
	c := spell.NewComparison(d)
	var b strings.Builder
	row := func(name string, change diff.Change) {
		delta := c.Delta(change)
		if !change.Significant() {
			delta = "~ " + delta
		}
		fmt.Fprintf(&b, "| %s | %s | %s | %s | %s | %s |\n", name, c.Amount(change.Old), c.Amount(change.New), delta, spell.Relative(change), spell.Interval(change))
	}
	fmt.Fprintf(&b, "**%s**: %s %s\n\n", verdict(d), spell.Relative(d.Total), spell.Interval(d.Total))
	fmt.Fprintf(&b, "| Function | %s | %s | %s | | Noise |\n", c.WithUnit("Old"), c.WithUnit("New"), c.WithUnit("Change"))
	b.WriteString("|---|--:|--:|--:|--:|--:|\n")
	row("**Total**", d.Total)
	var rest []*diff.Function
	for i, f := range d.Functions {
		full := style.Rows > 0 && i-len(rest) >= style.Rows
		if full || !f.Significant() && d.Symbol == "" {
			rest = append(rest, f)
			continue
		}
		name := codeSpan(c.Names.Of(f.Title)) + " (" + codeSpan(spell.Where(f, style.FullPaths)) + ")"
		row(strings.ReplaceAll(name, "|", `\|`), f.Change)
	}
	if len(rest) > 0 && !d.Children {
		row(fmt.Sprint(len(rest), " more"), d.Sum(rest))
	}
	fmt.Fprintf(&b, "\n- Old: %s\n", codeSpan(d.Old.Name()+", "+spell.Measured(&d.Old, d.Total.Old)))
	fmt.Fprintf(&b, "- New: %s\n", codeSpan(d.New.Name()+", "+spell.Measured(&d.New, d.Total.New)))
	fmt.Fprintf(&b, "- %s\n", strings.Join(c.Legend(), " "))
	for _, note := range d.Notes() {
		fmt.Fprintf(&b, "- %s\n", codeSpan(note))
	}
	_, err := io.WriteString(w, b.String())
	return err
}

func verdict(d *diff.Diff) string {
	switch {
	case !d.Total.Significant():
		return "No change beyond noise"
	case d.Total.Delta() < 0:
		return "Cost fell"
	}
	return "Cost rose"
}

// codeSpan keeps text from a recording from being taken for markup, links or mentions.
func codeSpan(text string) string {
	text = printable.String(text)
	if !strings.Contains(text, "`") {
		return "`" + text + "`"
	}
	runs := strings.FieldsFunc(text, func(r rune) bool { return r != '`' })
	fence := slices.Max(runs) + "`"
	return fence + " " + text + " " + fence
}
