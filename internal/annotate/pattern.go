package annotate

import (
	"strings"

	"github.com/hotasm/hotasm/internal/debuginfo"
	"github.com/hotasm/hotasm/internal/image"
)

// pattern matches a function's name literally, in any of the ways that tools spell it.
type pattern struct {
	name string
	// word is an identifier that the mangled name must hold, which spares demangling nearly all of them.
	word string
}

func newPattern(name string) pattern {
	head := name[:strings.IndexAny(name+"(", "<([{.@ ")]
	word := head[strings.LastIndexAny(head, ":~")+1:]
	// Operators have codes, and so do the best known names of the standard library.
	if strings.HasPrefix(word, "operator") || strings.HasPrefix(name, "std::") || strings.ContainsFunc(word, func(r rune) bool { return r > '~' }) {
		word = ""
	}
	return pattern{name, word}
}

func (w pattern) matches(symbol string) bool {
	if symbol == w.name {
		return true
	}
	if !image.Mangled(symbol) || !strings.Contains(symbol, w.word) {
		return false
	}
	return w.names(image.Demangle(symbol)) || strings.Contains(w.name, "(") && image.DemangleFull(symbol) == w.name
}

// names reports whether a name is the pattern's, or that of an instance if the pattern is a template's.
func (w pattern) names(name string) bool {
	arguments, ok := strings.CutPrefix(name, w.name)
	if !ok || arguments == "" {
		return ok
	}
	if arguments[0] != '<' || strings.HasSuffix(w.name, "<") {
		return false
	}
	depth := 0
	for i := range len(arguments) {
		switch {
		case arguments[i] == '<':
			depth++
		case arguments[i] == '>' && arguments[i-1] != '-': // not the arrow of a Rust function's type
			if depth--; depth == 0 {
				return i == len(arguments)-1
			}
		}
	}
	return false
}

func (w pattern) matchesScope(scope *debuginfo.Scope) bool {
	return w.names(scope.Name) || w.matches(scope.Linkage)
}
