package resolve

import (
	"slices"
	"strings"
	"unicode"

	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/parallel"
	"github.com/hotasm/hotasm/internal/short"
)

// Pattern is the name of a function as a user types it. It matches literally, in any of the ways that tools spell
// the name: mangled or not, with or without parameters, template arguments and module, or by the tail of its path.
type Pattern struct {
	name string
	// path is the name as [plain] would leave it, unless the user gave arguments.
	path string
	// word is an identifier that the linker's name must hold, which spares demangling nearly all of them.
	word  string
	reach reach
	// verdicts remembers the symbols that took demangling, since each inlined copy has its function's.
	verdicts *parallel.Memo[string, bool]
}

// NewPattern returns the pattern for a name.
func NewPattern(name string) Pattern {
	head := withoutReceiver(name)
	head = strings.TrimRight(head[:strings.IndexAny(head+"(", "<([{@")], ".")
	word := head[strings.LastIndexAny(head, ":~ .")+1:]
	// Operators have codes, and so do the best known names of the standard library, and D's constructors.
	hasCode := func(r rune) bool { return r > '~' || r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	abbreviated := strings.Contains(head, "std::") && slices.Contains([]string{"allocator", "string", "istream", "ostream", "iostream"}, strings.TrimPrefix(word, "basic_"))
	if strings.Contains(head, "operator") || abbreviated || word == "this" || strings.ContainsFunc(word, hasCode) {
		word = ""
	}
	// Go's runtime writes [...] for the arguments of every instance, and a short name has its own marks for them.
	path := strings.NewReplacer("[...]", "", "[…]", "", "::<…>", "", "<…>", "").Replace(name)
	return Pattern{name: name, path: withoutReceiver(path), word: word, verdicts: new(parallel.Memo[string, bool])}
}

func (p Pattern) String() string { return p.name }

// Names reports whether the pattern is one of the names of a function's symbol.
func (p Pattern) Names(f *Function) bool {
	if f.Symbol.Name == "" {
		return f.Name() == p.name
	}
	return p.namesSymbol(f.Symbol.Name) || slices.ContainsFunc(f.Image.Aliases(f.Symbol), p.namesSymbol)
}

func (p Pattern) namesSymbol(symbol string) bool {
	if symbol == p.name {
		return true
	}
	return strings.Contains(symbol, p.word) && p.verdicts.Get(symbol, func() bool { return p.namesDemangled(symbol) })
}

func (p Pattern) namesDemangled(symbol string) bool {
	shown := image.Demangle(symbol)
	return endsPath(shown, p.name) || endsPath(plain(shown), p.path) || short.Alone(shown) == p.name ||
		strings.Contains(p.name, "(") && image.DemangleFull(symbol) == p.name
}

// endsPath reports whether a path is a tail, or ends in it. A tail of one part is too little: main is not
// runtime.main, nor malloc Arena::malloc.
func endsPath(path, tail string) bool {
	head, ok := strings.CutSuffix(path, tail)
	if !ok || head == "" {
		return ok
	}
	return strings.ContainsAny(tail, ":.") && strings.ContainsAny(head[len(head)-1:], ":./")
}

// plain returns a name as the source has it: with no arguments of templates or generics, no ABI tag and no C++
// module, and with the type of a Rust or Go method as one more part of its path.
func plain(name string) string {
	name = withoutTrait(name)
	var out strings.Builder
	for len(name) > 0 {
		switch {
		case strings.HasPrefix(name, "operator") && (out.Len() == 0 || strings.HasSuffix(out.String(), "::")):
			// Its brackets are part of its name. Those of a template come after a space.
			operator, _, _ := strings.Cut(name, " <")
			return out.String() + operator
		case strings.HasPrefix(name, "::<"):
			name = name[2+bracketed(name[2:]):]
		case name[0] == '<', name[0] == '[':
			name = name[bracketed(name):]
		case name[0] == '@' && isModule(name):
			name = name[strings.Index(name+"::", "::"):]
		default:
			out.WriteByte(name[0])
			name = name[1:]
		}
	}
	return withoutReceiver(out.String())
}

// bracketed returns the length of the brackets that text starts with, and of what is in them.
func bracketed(text string) int {
	depth := 0
	for i := range len(text) {
		switch c := text[i]; {
		case c == '<' && !strings.HasPrefix(text[i:], "<-"), c == '[':
			depth++
		case c == '>' && text[i-1] != '-', c == ']': // an arrow is part of a Rust function's type, or a Go channel's
			depth--
		}
		if depth == 0 {
			return i + 1
		}
	}
	return len(text)
}

// isModule tells the @module of a C++ name from @plt and from the version of a symbol, which has capitals.
func isModule(suffix string) bool {
	module, _, _ := strings.Cut(suffix[1:], "::")
	return !strings.HasSuffix(module, "plt") && !strings.HasSuffix(module, "got") &&
		(len(module) < len(suffix)-1 || module == strings.ToLower(module))
}

// withoutTrait turns Rust's <Type as Trait>::method, and <Type>::method, into Type::method.
func withoutTrait(name string) string {
	if !strings.HasPrefix(name, "<") {
		return name
	}
	end := bracketed(name)
	self, _, _ := strings.Cut(strings.TrimSuffix(name[1:end], ">"), " as ")
	return self + name[end:]
}

// withoutReceiver turns Go's (*T).Method into T.Method.
func withoutReceiver(name string) string {
	before, after, found := strings.Cut(name, "(*")
	if !found {
		return name
	}
	return before + strings.Replace(after, ").", ".", 1)
}

// Patterns is a list of names, any of which may match.
type Patterns []Pattern

// ParsePatterns reads a list with commas. One within brackets is part of a name.
func ParsePatterns(list string) (patterns Patterns) {
	depth := 0
	for _, name := range input.Split(list, func(r rune) bool {
		if strings.ContainsRune("<([", r) {
			depth++
		} else if strings.ContainsRune(">)]", r) {
			depth--
		}
		return r == ',' && (depth <= 0 || strings.Contains(list, "operator<"))
	}) {
		patterns = append(patterns, NewPattern(name))
	}
	return patterns
}

func (ps Patterns) String() string {
	names := make([]string, len(ps))
	for i, p := range ps {
		names[i] = p.name
	}
	return strings.Join(names, ",")
}
