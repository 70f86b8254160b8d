package tui

import (
	"strings"

	"github.com/charmbracelet/x/ansi"
)

func widthOf(text string) int { return ansi.StringWidthWc(text) }

func blanks(n int) string { return strings.Repeat(" ", max(n, 0)) }

// fit cuts or pads coloured text to a width.
func fit(text string, width int) string {
	if widthOf(text) > width {
		text = ansi.TruncateWc(text, width, "…")
	}
	return text + blanks(width-widthOf(text))
}

func alignRight(text string, width int) string { return blanks(width-widthOf(text)) + text }

// spread puts two texts at the ends of a line. The left one is sure of half of it.
func spread(left, right string, width int) string {
	room := max(width-widthOf(right)-1, width/2)
	return fit(fit(left, room)+" "+right, width)
}

func wrap(text string, width int) []string { return strings.Split(ansi.WrapWc(text, width, ""), "\n") }

// join puts two blocks of lines side by side, with a rule between them.
func (m *model) join(left, right []string) []string {
	for i := range left {
		left[i] += m.theme.faint.on("│") + right[i]
	}
	return left
}
