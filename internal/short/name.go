package short

import (
	"slices"
	"strings"

	"github.com/hotasm/hotasm/internal/printable"
)

// comfortable is the length up to which a name keeps its namespaces and its arguments.
const comfortable = 48

// name is a whole name cut into parts, of which some are shown.
type name struct {
	whole string
	parts []part
}

// part is a word with its qualifiers, or the punctuation between words.
type part struct {
	text  string
	tail  int // where the qualifiers end
	depth int // how many lists of arguments it is in
	shown extent
}

// extent is how much of a part is shown.
type extent uint8

const (
	nothing extent = iota
	tailOnly
	entire
)

// part returns a part, or past the end an empty one.
func (n *name) part(at int) part {
	if at >= len(n.parts) {
		return part{shown: entire}
	}
	return n.parts[at]
}

// reveal shows more of a part.
func (n *name) reveal(at int) {
	if at < len(n.parts) {
		n.parts[at].show(min(n.parts[at].shown+1, entire))
	}
}

func (p *part) show(shown extent) {
	p.shown = shown
	if shown == tailOnly && p.tail == 0 {
		p.shown = entire
	}
}

func (n *name) String() string {
	if len(n.parts) == 1 && n.parts[0].shown == entire {
		return printable.String(n.parts[0].text)
	}
	var text strings.Builder
	for i, p := range n.parts {
		switch {
		case p.shown == entire:
			text.WriteString(p.text)
		case p.shown == tailOnly:
			text.WriteString(p.text[p.tail:])
		case p.depth > 0 && n.parts[i-1].shown != nothing:
			text.WriteString(ellipsis)
		}
	}
	return printable.String(text.String())
}

// parse makes n, whose memory is reused, a name cut up, and shows as much of it as is comfortable.
func (n *name) parse(whole string) *name {
	*n = name{whole, n.parts[:0]}
	text, version := cutVersion(whole)
	n.split(tidy(text))
	if version != "" {
		n.parts = append(n.parts, part{text: version})
	}

	length := 0
	for _, p := range n.parts {
		if p.shown != nothing {
			length += len(p.text) - p.tail
		}
	}
	if first := &n.parts[0]; first.tail > 0 && length+first.tail <= comfortable && !strings.Contains(first.text, "/") {
		first.show(entire)
		length += first.tail
	}
	for depth := 1; ; depth++ {
		more := 0
		for _, p := range n.parts {
			if p.depth == depth {
				more += len(p.text) - p.tail
			}
		}
		length += more
		if more == 0 || length > comfortable {
			return n
		}
		for i := range n.parts {
			if n.parts[i].depth == depth {
				n.parts[i].show(tailOnly)
			}
		}
	}
}

// cutVersion splits off a symbol's version, which @plt is not.
func cutVersion(whole string) (text, version string) {
	at := strings.IndexByte(whole, '@')
	if at <= 0 || strings.HasSuffix(whole, "@plt") || strings.ContainsAny(whole[at:], " /:") {
		return whole, ""
	}
	return whole[:at], whole[at:]
}

// tidy gives the C and C++ libraries' inner names the spelling that programs use.
func tidy(text string) string {
	text = strings.TrimPrefix(text, "__GI_")
	switch text {
	case "cfree", "__libc_free":
		return "free"
	case "__libc_malloc", "__libc_calloc", "__libc_realloc":
		return strings.TrimPrefix(text, "__libc_")
	}
	if !strings.ContainsAny(text, ":[") {
		return text
	}
	for _, change := range [...]struct{ from, to string }{
		{"std::__cxx11::", "std::"},
		{"std::__1::", "std::"},
		{"[abi:cxx11]", ""},
		{"(anonymous namespace)::", ""},
		{" >", ">"},
		{"std::basic_string<char, std::char_traits<char>, std::allocator<char>>", "std::string"},
		{"std::basic_string_view<char, std::char_traits<char>>", "std::string_view"},
	} {
		text = strings.ReplaceAll(text, change.from, change.to)
	}
	return text
}

// split makes the parts, and shows those that are outside lists of arguments. A bracket that follows no word holds a
// type and no arguments, as in Rust's <T as Trait>::method and Go's (*T).Method.
func (n *name) split(text string) {
	const usualPart = 4 // bytes, with the punctuation
	n.parts = slices.Grow(n.parts, len(text)/usualPart)
	var lists []bool // for each open bracket, whether it holds arguments
	depth := 0
	for at := 0; at < len(text) || at == 0; {
		size := wordLength(text[at:])
		p := part{text: text[at:min(at+max(size, 1), len(text))], depth: depth}
		switch p.text {
		case "<", "(", "[":
			lists = append(lists, depth > 0 || opensArguments(text[:at], text[at:]))
			if lists[len(lists)-1] {
				depth++
			}
		case ">", ")", "]":
			if len(lists) > 0 {
				if lists[len(lists)-1] {
					depth--
				}
				lists = lists[:len(lists)-1]
				p.depth = depth
			}
		default:
			p.tail = tailOf(p.text, len(lists) > 0)
		}
		if p.depth == 0 {
			p.show(tailOnly)
		}
		n.parts = append(n.parts, p)
		at += max(size, 1)
	}
}

func opensArguments(before, rest string) bool {
	if strings.HasSuffix(before, "::") {
		return rest[0] == '<' && !strings.HasPrefix(rest, "<impl ") && !strings.HasSuffix(before, "py::")
	}
	return before != "" && !strings.ContainsAny(before[len(before)-1:], " .<&*(")
}

var punctuation = [256]bool{'<': true, '>': true, '(': true, ')': true, '[': true, ']': true, ',': true, ' ': true, '*': true, '&': true}

// wordLength returns the length of the word that starts a text, or zero if that starts with punctuation.
func wordLength(text string) int {
	if strings.HasPrefix(text, "->") {
		return len("->")
	}
	size := 0
	for size < len(text) && !punctuation[text[size]] {
		size++
	}
	word := text[:size]
	if path := strings.Index(word, ":/"); path >= 0 { // as in Python's py::name:/path
		return path + 1
	}
	if !strings.HasSuffix(strings.TrimSuffix(word, "-"), "operator") {
		return size
	}
	for sign := range strings.FieldsSeq("() [] <=> <<= >>= << >> <= >= *= &= && < > * & ,") {
		if strings.HasPrefix(text[size:], sign) {
			return size + len(sign)
		}
	}
	return size
}

// tailOf returns where the qualifiers of a word end. Outside brackets a method keeps its class, and a closure its function.
func tailOf(word string, bracketed bool) int {
	if slash := strings.LastIndexByte(word, '/'); slash >= 0 && !strings.Contains(word, "operator/") {
		return packageStart(word, slash)
	}
	if strings.HasPrefix(word, "::") {
		return 0
	}
	keep := 2
	if bracketed {
		keep = 1
	}
	for end := len(word); ; {
		at := strings.LastIndex(word[:end], "::")
		if at < 0 {
			return 0
		}
		if segment := word[at+len("::") : end]; segment != "" && segment[0] != '{' {
			keep--
		}
		if keep == 0 {
			return at + len("::")
		}
		end = at
	}
}

// packageStart returns where the last element of a path starts, or the one before if that is a module's major version.
func packageStart(word string, slash int) int {
	element, _, _ := strings.Cut(word[slash+1:], ".")
	if digits, ok := strings.CutPrefix(element, "v"); ok && digits != "" && strings.Trim(digits, "0123456789") == "" {
		slash = strings.LastIndexByte(word[:slash], '/')
	}
	return slash + 1
}
