package source

import (
	"strings"
	"unicode"

	"github.com/hotasm/hotasm/internal/debuginfo"
)

// fits tests the text against what the spans say of the file: that a function's name is where it was declared, and
// that code comes from lines and columns which have some. An edit that moves lines seldom passes. One within a line does.
func (f *File) fits(file *debuginfo.File, spans []debuginfo.Span) bool {
	var positions, declarations tally
	same := func(other *debuginfo.File) bool { return other == file || other != nil && other.Path == file.Path }
	position := func(pos *debuginfo.Pos) {
		// Compilers put what they make up on line 0, or on line 1.
		if pos.Line > 1 && positions.isNew(pos.Line) {
			positions.add(holdsCode(f.Verbatim(pos.Line), pos.Column))
		}
	}
	var recent [64]*debuginfo.Scope // whose callers have been gone through
	for i := range spans {
		if same(spans[i].File) {
			position(&spans[i].Pos)
		}
		for scope := spans[i].Scope; scope != nil; scope = scope.Caller {
			slot := &recent[uint(scope.Call.Line)%uint(len(recent))]
			if *slot == scope {
				break
			}
			*slot = scope
			if same(scope.Call.File) {
				position(&scope.Call)
			}
			if at := &scope.Decl; same(at.File) && at.Line > 0 && declarations.isNew(at.Line) {
				declarations.add(f.mayDeclare(at.Line, plainName(scope.Name)))
			}
		}
	}
	return positions.passes() && declarations.passes()
}

// tally counts the lines that are not as the binary says.
type tally struct {
	lines, wrong int
	recent       [64]debuginfo.Line
}

func (t *tally) isNew(line debuginfo.Line) bool {
	slot := &t.recent[int(line)%len(t.recent)]
	isNew := *slot != line
	*slot = line
	return isNew
}

func (t *tally) add(right bool) {
	t.lines++
	if !right {
		t.wrong++
	}
}

func (t *tally) passes() bool {
	const tolerance = 16 // one line in so many
	return t.wrong*tolerance <= t.lines
}

func holdsCode(line string, column uint32) bool {
	code := strings.TrimLeft(line, " \t")
	if code == "" || strings.HasPrefix(code, "//") {
		return false
	}
	indent := len(line) - len(code)
	return column <= 1 || int(column) > indent && int(column) <= len(line)+1 || len(line) > maxLine
}

// mayDeclare allows for names that macros make or change, and for languages that ignore case.
func (f *File) mayDeclare(n debuginfo.Line, name string) bool {
	line := f.Verbatim(n)
	if name == "" || len(line) > maxLine {
		return true
	}
	if !holdsCode(line, 0) {
		return false
	}
	// gcc gives the line on which a qualified name starts.
	for next := n + 1; next < n+4 && !strings.Contains(line, "(") && (strings.HasSuffix(line, "::") || strings.HasSuffix(line, ",")); next++ {
		line += f.Verbatim(next)
	}
	// The others are signs of Rust's macros, and of constructors that C++ inherits.
	for _, sign := range [...]string{name, "#[", "$", "using "} {
		if strings.Contains(line, sign) {
			return true
		}
	}
	name = strings.ToLower(name)
	for word := range strings.FieldsFuncSeq(line, partsWords) {
		lower := strings.ToLower(strings.Trim(word, "_"))
		macro := len(lower) > 1 && word == strings.ToUpper(word) && unicode.IsLetter(rune(lower[0]))
		if macro || len(lower) > 2 && strings.Contains(name, lower) || sharesStem(lower, name) {
			return true
		}
	}
	return false
}

func sharesStem(word, name string) bool {
	const stem = 4
	for part := range strings.SplitSeq(name, "_") {
		if len(part) >= stem && strings.Contains(word, part[:stem]) {
			return true
		}
	}
	return false
}

func partsWords(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }

// plainName returns the word by which the source declares a function, or "" if the compiler made up its name.
func plainName(name string) string {
	name, _, _ = strings.Cut(name, "<")
	// Go's names are qualified, have their type arguments in brackets, and number what has no name of its own.
	if open, closed := strings.IndexByte(name, '['), strings.LastIndexByte(name, ']'); 0 <= open && open < closed {
		name = name[:open] + name[closed+1:]
	}
	dot := strings.LastIndexByte(name, '.')
	name = name[dot+1:]
	if strings.ContainsFunc(name, partsWords) || dot >= 0 && strings.TrimRight(name, "0123456789") != name {
		return ""
	}
	return name
}
