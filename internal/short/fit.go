package short

import (
	"strings"

	"github.com/charmbracelet/x/ansi"
)

const ellipsis = "…"

// Width returns the number of columns that a text takes on a terminal.
func Width(text string) int { return ansi.StringWidthWc(text) }

// Fit cuts a name to a number of columns. Its last segment, such as a method's name, is the last to be cut. Use
// [Names.Within] where the results must differ.
func Fit(text string, width int) string {
	if len(text) <= width || Width(text) <= width {
		return text
	}
	if width < 1 {
		return ""
	}
	room := width - 1
	start := lastSegment(text)
	last := text[start:]
	if class := lastSegment(text[:start]); strings.HasPrefix(text[class:], "::") && Width(text[class:]) <= room {
		return ellipsis + text[class:]
	}
	switch {
	case Width(last) <= room:
		tail := ending(text, max(Width(last), 2*room/3))
		return ansi.TruncateWc(text, room-Width(tail), "") + ellipsis + tail
	case last != text:
		return ellipsis + cutMiddle(strings.TrimLeft(last, ":."), room)
	}
	return cutMiddle(text, width)
}

// Label cuts a name to a few columns, such as those of a box in a flame graph. It drops the lists of arguments, then
// the qualifiers, and then the end of what is left, so that what remains can be read.
func Label(text string, width int) string {
	if Width(text) <= width {
		return text
	}
	var n name
	n.split(text)
	var plain strings.Builder
	for i, p := range n.parts {
		opens := i+1 < len(n.parts) && n.parts[i+1].depth > 0
		closes := i > 0 && n.parts[i-1].depth > 0
		if p.depth == 0 && !opens && !closes {
			plain.WriteString(p.text)
		}
	}
	text = plain.String()
	start := lastSegment(text)
	for _, from := range []int{0, lastSegment(text[:start])} {
		if end := strings.TrimLeft(text[from:], ":."); Width(end) <= width {
			return end
		}
	}
	return ansi.TruncateWc(strings.TrimLeft(text[start:], ":."), width, ellipsis)
}

func cutMiddle(text string, width int) string {
	if Width(text) <= width {
		return text
	}
	if width < 1 {
		return ""
	}
	return ansi.TruncateWc(text, width/2, "") + ellipsis + ending(text, (width-1)/2)
}

// ending returns as much of the end of a text as fits in a width.
func ending(text string, width int) string {
	// A cut that falls in a wide character leaves all of it.
	for cut := Width(text) - width; cut <= len(text); cut++ {
		if end := ansi.TruncateLeftWc(text, cut, ""); Width(end) <= width {
			return end
		}
	}
	return ""
}

// Scope returns the start of a name that comes before its last segment, such as a method's class with the :: after it.
func Scope(text string) string {
	text, _, _ = strings.Cut(text, " in ") // what follows is a binary or another function
	at := lastSegment(text)
	if at == 0 {
		return ""
	}
	return text[:len(text)-len(strings.TrimLeft(text[at:], ":."))]
}

// lastSegment returns the index of the last :: outside brackets, or else of the last dot after a bracket or of the
// first dot, since later ones lead to such ends as .func1 and .cold. It returns zero if there is neither.
func lastSegment(text string) int {
	depth, start := 0, 0
	for at := range len(text) {
		switch text[at] {
		case '<', '(', '[', '{':
			depth++
		case '>', ')', ']', '}':
			depth = max(depth-1, 0)
		case ':':
			if depth == 0 && strings.HasPrefix(text[at:], "::") && !strings.HasPrefix(text[at:], "::{") && !strings.HasPrefix(text[at:], "::<") {
				start = at
			}
		case '.':
			if depth == 0 && at > 0 && (start == 0 && !isClone(text[at:]) || text[at-1] == ')') {
				start = at
			}
		}
	}
	return start
}

// isClone reports whether the rest of a name is what a C compiler appends to a copy or a part of a function.
func isClone(rest string) bool {
	word, _, _ := strings.Cut(rest[1:], ".")
	switch word {
	case "cold", "part", "isra", "constprop", "lto_priv", "llvm":
		return true
	}
	return strings.Trim(word, "0123456789") == ""
}
