package debuginfo

import (
	"cmp"
	"debug/dwarf"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/hotasm/hotasm/internal/parallel"
)

// function is a subprogram that has code.
type function struct {
	entry
	tree parallel.Once[result[*inlineTree]]
}

// functionsAt returns the unit's functions that have code in x. Most are found without looking inside types
// and other functions, which is where most entries are. Lambdas and nested functions take a second search.
func (u *unit) functionsAt(x extent) (found intervals[*function], err error) {
	for pass := range u.functions {
		var all intervals[*function]
		all, err = readOnce(&u.functions[pass], func() (intervals[*function], error) { return u.findFunctions(pass > 0) })
		found = all.overlapping(x)
		if found.cover(x) {
			return found, nil
		}
	}
	return found, err
}

func (u *unit) findFunctions(thorough bool) (intervals[*function], error) {
	var list []interval[*function]
	var faults firstError
	if u.found == nil {
		u.found = map[int]*function{}
	}
	c := u.root.walk()
	for c.next() {
		if c.hasCode && c.tag == dwarf.TagSubprogram {
			f := u.found[c.offset]
			if f == nil {
				f = &function{entry: c.entry}
				u.found[c.offset] = f
			}
			var err error
			list, err = appendRanges(list, c.entry, f)
			faults.note(err)
		}
		if c.hasSibling && !thorough && c.tag != dwarf.TagNamespace && c.tag != dwarf.TagModule {
			c.leap()
		}
	}
	functions := firstWins(list)
	if len(functions) < len(list) {
		functions = u.settleFolded(list)
	}
	return functions, cmp.Or(c.err, faults.err)
}

// settleFolded picks, among functions that a linker folded into one and left the entries of, the one that the
// lines are from: the last that is declared before the first of those. gcc orders entries and lines differently.
func (u *unit) settleFolded(list []interval[*function]) intervals[*function] {
	claims := map[uint64]int{}
	for _, in := range list {
		claims[in.start]++
	}
	distances := map[*function]Line{}
	for _, in := range list {
		if claims[in.start] == 1 {
			continue
		}
		distances[in.value] = math.MaxUint32
		lines, _ := u.appendLines(nil, extent{in.start, in.start + 1})
		scope, _ := in.value.describe()
		if len(lines) > 0 && lines[0].File == scope.Decl.File && lines[0].Line >= scope.Decl.Line {
			distances[in.value] = lines[0].Line - scope.Decl.Line
		}
	}
	slices.SortStableFunc(list, func(a, b interval[*function]) int { return cmp.Compare(distances[b.value], distances[a.value]) })
	return flatten(list)
}

// maxInlineDepth bounds the frames at one address.
const maxInlineDepth = 1024

// inlineTree is a function and the copies of others that were inlined into it.
type inlineTree struct {
	innermost intervals[int32] // indexes into nodes

	mu    sync.Mutex
	nodes []inlineNode
}

type inlineNode struct {
	entry
	parent int32
	depth  int32  // in the tree of entries
	scope  *Scope // made on first need, since names cost more than the tree
	err    error
}

func (f *function) readTree() (*inlineTree, error) {
	t := new(inlineTree)
	var list []interval[int32]
	var faults firstError
	add := func(n inlineNode) {
		var err error
		list, err = appendRanges(list, n.entry, int32(len(t.nodes)))
		faults.note(err)
		t.nodes = append(t.nodes, n)
	}
	add(inlineNode{entry: f.entry, parent: -1})
	var parent int32
	c := f.walk()
	for c.next() {
		for int(t.nodes[parent].depth) >= c.depth {
			parent = t.nodes[parent].parent
		}
		switch {
		case c.depth > maxInlineDepth:
			faults.note(c.unit.damaged(c.offset))
			c.skipChildren()
		case c.tag == dwarf.TagInlinedSubroutine:
			add(inlineNode{entry: c.entry, parent: parent, depth: int32(c.depth)})
			parent = int32(len(t.nodes) - 1)
		case !isBlock(c.tag):
			c.skipChildren()
		}
	}
	t.innermost = flatten(list)
	return t, cmp.Or(c.err, faults.err)
}

// mentions reports whether the function or a copy that was inlined into it has a word in its names, or is damaged.
func (f *function) mentions(word string) bool {
	has := func(e entry) bool {
		s, err := e.describe()
		return err != nil || strings.Contains(s.Name, word) || strings.Contains(s.Linkage, word)
	}
	c := f.walk()
	for c.next() {
		switch {
		case c.tag == dwarf.TagInlinedSubroutine:
			if has(c.entry) {
				return true
			}
		case !isBlock(c.tag):
			c.skipChildren()
		}
	}
	return c.err != nil || has(f.entry)
}

func isBlock(tag dwarf.Tag) bool {
	return tag == dwarf.TagLexDwarfBlock || tag == dwarf.TagTryDwarfBlock || tag == dwarf.TagCatchDwarfBlock
}

// appendScopes appends the innermost scope of each stretch of x.
func (f *function) appendScopes(scopes intervals[*Scope], x extent) (intervals[*Scope], error) {
	t, err := readOnce(&f.tree, f.readTree)
	if t == nil {
		return scopes, err
	}
	faults := firstError{err}
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, in := range t.innermost.overlapping(x) {
		n := t.resolve(in.value)
		faults.note(n.err)
		scopes = append(scopes, interval[*Scope]{in.within(x), n.scope})
	}
	return scopes, faults.err
}

// resolve returns a node with its scope filled in.
func (t *inlineTree) resolve(index int32) *inlineNode {
	n := &t.nodes[index]
	if n.scope != nil {
		return n
	}
	s, err := n.describe()
	if n.parent >= 0 {
		caller := t.resolve(n.parent)
		file, fileErr := n.unit.file(n.attr(dwarf.AttrCallFile))
		if !n.attr(dwarf.AttrCallFile).present() && n.attr(dwarf.AttrCallLine).present() {
			file = caller.scope.Decl.File // the call is in the caller's text
		}
		s.Caller = caller.scope
		s.Call = Pos{
			File:          file,
			Line:          Line(n.attr(dwarf.AttrCallLine).n),
			Column:        uint32(n.attr(dwarf.AttrCallColumn).n),
			Discriminator: uint32(n.attr(attrGNUDiscriminator).n),
		}
		err = cmp.Or(err, fileErr, caller.err)
	}
	n.scope, n.err = &s, err
	return n
}

// describe returns the names of a function and where it is defined. The copies of an inlined one share that work.
func (e entry) describe() (Scope, error) {
	ref := e.attr(dwarf.AttrAbstractOrigin)
	if e.tag != dwarf.TagInlinedSubroutine || !ref.present() {
		return e.readDescription()
	}
	origin, err := e.unit.follow(ref)
	if err != nil {
		return Scope{}, err
	}
	return readOnce(origin.unit.origins.At(origin.offset), origin.readDescription)
}

func (e entry) readDescription() (s Scope, err error) {
	var faults firstError
	faults.note(e.withOrigins(func(e entry) bool {
		if s.Name == "" {
			s.Name, err = e.unit.string(e.attr(dwarf.AttrName))
			faults.note(err)
		}
		if s.Linkage == "" {
			s.Linkage, err = e.unit.string(cmp.Or(e.attr(dwarf.AttrLinkageName), e.attr(attrMIPSLinkageName)))
			faults.note(err)
		}
		if s.Decl.File == nil {
			s.Decl.File, err = e.declFile()
			faults.note(err)
		}
		if s.Decl.Line == 0 {
			s.Decl.Line = Line(e.attr(dwarf.AttrDeclLine).n)
		}
		return true
	}))
	return s, faults.err
}

// declFile returns the file that an entry is declared in. Zig's own backend names it only in the outermost container.
func (e entry) declFile() (file *File, err error) {
	for range maxInlineDepth {
		index := e.attr(dwarf.AttrDeclFile)
		if index.present() {
			return e.unit.file(index)
		}
		parent := e.attr(attrZigParent)
		if !parent.present() {
			return nil, nil
		}
		if e, err = e.unit.follow(parent); err != nil {
			return nil, err
		}
	}
	return nil, e.unit.damaged(e.offset)
}

// file returns the file that an attribute of one of the unit's entries names.
func (u *unit) file(index value) (*File, error) {
	if !index.present() {
		return nil, nil
	}
	h, err := u.lineHeader()
	f, fileErr := h.source(index.n)
	return f, cmp.Or(err, fileErr)
}
