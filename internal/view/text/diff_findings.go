package text

import (
	"fmt"

	"github.com/hotasm/hotasm/internal/view/spell"
)

// appendFindings lists the causes that came and went, under the table's columns.
func (c *comparison) appendFindings(dst []byte) []byte {
	for n, f := range c.diff.Findings() {
		if n == 0 {
			dst = append(dst, "\nCauses that came or went, which `hotasm explain` describes:\n"...)
		}
		word, color := "went", green
		if f.Came {
			word, color = "came", red
		}
		dst = c.appendCosts(dst, f.Change)
		dst = c.paint(fmt.Appendf(dst, "%*s", c.cell, word), len(dst), color)
		dst = fmt.Appendf(dst, "  %s  %s\n", spell.FindingKind(f.Finding), spell.FindingPlace(f.Finding, c.FullPaths))
	}
	return dst
}
