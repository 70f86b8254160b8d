package tui

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/hotasm/hotasm/internal/printable"
	"github.com/hotasm/hotasm/internal/short"
)

func blanks(n int) string { return strings.Repeat(" ", max(n, 0)) }

// fit cuts or pads coloured text to a width.
func fit(text string, width int) string {
	if short.Width(text) > width {
		text = ansi.TruncateWc(text, width, "…")
	}
	return text + blanks(width-short.Width(text))
}

func alignRight(text string, width int) string { return blanks(width-short.Width(text)) + text }

// spread puts two texts at the ends of a line. The left one is sure of half of it.
func spread(left, right string, width int) string {
	room := max(width-short.Width(right)-1, width/2)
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

// fill cuts or pads lines to an area.
func fill(a area, lines []string) []string {
	page := window{area: a, count: len(lines)}
	return page.lines(func(row int) string { return fit(lines[row], a.width) })
}

// note fills an area with some paragraphs.
func note(a area, paragraphs ...string) []string {
	lines := []string{""}
	for _, text := range paragraphs {
		lines = appendParagraph(lines, text, a.width)
	}
	return fill(a, lines)
}

// cutApart cuts names to a width, and keeps different ones different.
func cutApart(names []string, width int) short.Names {
	whole := make(short.Names, len(names))
	for _, name := range names {
		whole[name] = name
	}
	return whole.Within(width)
}

// appendParagraph appends text from anywhere as indented lines.
func appendParagraph(lines []string, text string, width int) []string {
	const indent = 4
	for _, line := range wrap(printable.String(text), width-indent-1) {
		lines = append(lines, blanks(indent)+line)
	}
	return lines
}
