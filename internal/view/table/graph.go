package table

import (
	"slices"
	"sort"
	"strings"

	"github.com/hotasm/hotasm/internal/calltree"
	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/internal/report"
	"github.com/hotasm/hotasm/internal/view/spell"
)

// GraphStyle is how the call graphs under rows are drawn, as perf report -g says it.
type GraphStyle struct {
	Type      GraphType
	Threshold float64 // the percentage under which a branch is left out
	Limit     int     // the most lines of a row's graph, or chains if it is flat or folded; zero for no limit
	Value     spell.Value
	Detail    calltree.Detail
}

// GraphType is the shape of a call graph.
type GraphType uint8

// The shapes.
const (
	Graph   GraphType = iota // a tree, with shares of all samples
	Fractal                  // a tree, with shares of all that each parent leads on to
	Flat                     // each chain whole, a frame a line
	Folded                   // each chain whole, on one line
)

// maxDrawnDepth bounds the branchings of a tree, since each indents all that is under it. No screen is as wide.
const maxDrawnDepth = 1000

// grapher draws the graph of one row.
type grapher struct {
	*GraphStyle
	fullPaths bool
	name      func(whole string) string
	total     profile.Cost // of the event
	dst       []byte
	lines     int
}

// appendGraph appends the graph of a row. With skipFirst set, it leaves out a first frame that only repeats the row.
func (l *layout) appendGraph(dst []byte, row *report.Row, skipFirst bool, name func(whole string) string) []byte {
	g := grapher{GraphStyle: &l.Graph, fullPaths: l.FullPaths, total: l.table.Events[0].Total, dst: dst, name: name}
	if row.Total[0].Samples == 0 || g.Type != Fractal && !g.shows(row.Total[0], g.total) {
		return dst
	}
	top := row.Tree()
	if g.Type == Flat || g.Type == Folded {
		g.drawChains(top)
		return g.dst
	}
	indent := strings.Repeat(" ", 12)
	switch branches := g.branches(top, g.whole(top.Total)); {
	case len(branches) == 0:
		return dst
	case len(branches) == 1 && branches[0].Total == top.Total:
		top, indent = g.drawTrunk(branches[0], indent, skipFirst)
	}
	g.drawBranches(top, top.Total, indent, 0)
	if len(g.dst) == len(dst) {
		return dst
	}
	return append(g.dst, '\n')
}

func (g *grapher) shows(cost, whole profile.Cost) bool {
	return profile.Measure{}.Of(cost, whole) >= g.Threshold
}

// whole returns what shares are of, among branches that divide some samples.
func (g *grapher) whole(divided profile.Cost) profile.Cost {
	if g.Type == Fractal {
		return divided
	}
	return g.total
}

// branches returns the children of a node that pass the threshold.
func (g *grapher) branches(n *calltree.Node, whole profile.Cost) []*calltree.Node {
	if n.IsLeaf() {
		return nil
	}
	children := n.Children()
	return children[:sort.Search(len(children), func(i int) bool { return !g.shows(children[i].Total, whole) })]
}

// onlyChild returns the frame that all of a node's samples go on to, or nil.
func onlyChild(n *calltree.Node) *calltree.Node {
	if n.Self.Samples > 0 || len(n.Children()) != 1 {
		return nil
	}
	return n.Children()[0]
}

func (g *grapher) full() bool { return g.Limit > 0 && g.lines >= g.Limit }

func (g *grapher) line(lead string, n *calltree.Node) {
	g.dst = append(g.appendName(append(g.dst, lead...), n.Frame), '\n')
	g.lines++
}

// drawTrunk draws the frames that all of a row's chains start with. It returns the last, and the indent under it.
func (g *grapher) drawTrunk(n *calltree.Node, indent string, skip bool) (*calltree.Node, string) {
	under := indent
	for ; ; n = onlyChild(n) {
		switch {
		case skip:
			skip = false
		case under == indent:
			g.dst = append(g.dst, indent+"|\n"...)
			g.line(indent+"---", n)
			under += "   "
		default:
			g.line(under, n)
		}
		if onlyChild(n) == nil || g.full() {
			return n, under
		}
	}
}

// drawBranches draws the children of a node, which divide some samples among them.
func (g *grapher) drawBranches(parent *calltree.Node, divided profile.Cost, indent string, depth int) {
	const step = "          "
	branches := g.branches(parent, g.whole(divided))
	rest := divided
	for i, n := range branches {
		if g.full() || depth == maxDrawnDepth {
			return
		}
		rest = rest.Without(n.Total)
		rail := "|"
		if i == len(branches)-1 && (g.Type != Fractal || rest.Samples == 0) {
			rail = " "
		}
		g.dst = append(g.dst, indent+"|"+step+"\n"+indent+rail+"--"...)
		g.dst = g.appendValue(g.dst, n.Total, g.whole(divided))
		g.line("--", n)
		for next := onlyChild(n); next != nil && !g.full(); next = onlyChild(n) {
			n = next
			g.line(indent+rail+step, n)
		}
		g.drawBranches(n, n.Total.Without(n.Self), indent+rail+step, depth+1)
	}
	if g.Type == Fractal && rest.Samples > 0 && len(branches) > 0 {
		g.dst = append(g.dst, indent+" --"...)
		g.dst = append(g.appendValue(g.dst, rest, g.whole(divided)), "--[...]\n"...)
	}
}

// drawChains draws the whole chains that pass the threshold, hottest first.
func (g *grapher) drawChains(top *calltree.Node) {
	var ends []*calltree.Node
	for work := []*calltree.Node{top}; len(work) > 0; work = work[1:] {
		if n := work[0]; n.Self.Samples > 0 && g.shows(n.Self, g.total) {
			ends = append(ends, n)
		}
		work = append(work, g.branches(work[0], g.total)...)
	}
	slices.SortStableFunc(ends, func(a, b *calltree.Node) int { return a.Self.Hotter(b.Self) })
	if g.Limit > 0 {
		ends = ends[:min(len(ends), g.Limit)]
	}
	for _, end := range ends {
		var chain []*calltree.Node
		for n := end; n != top; n = n.Parent {
			chain = append(chain, n)
		}
		slices.Reverse(chain)
		if g.Type == Flat {
			g.drawFlat(chain, end.Self)
		} else {
			g.drawFolded(chain, end.Self)
		}
	}
}

func (g *grapher) drawFlat(chain []*calltree.Node, cost profile.Cost) {
	g.dst = append(g.appendValue(spell.AppendBlanks(g.dst, 11), cost, g.total), '\n')
	for _, n := range chain {
		g.line("                ", n)
	}
	g.dst = append(g.dst, '\n')
}

func (g *grapher) drawFolded(chain []*calltree.Node, cost profile.Cost) {
	g.dst = g.appendValue(g.dst, cost, g.total)
	separator := byte(' ')
	for _, n := range chain {
		g.dst = g.appendName(append(g.dst, separator), n.Frame)
		separator = ';'
	}
	g.dst = append(g.dst, '\n')
}

func (g *grapher) appendValue(dst []byte, cost, whole profile.Cost) []byte {
	dst = g.Value.Append(dst, cost, profile.Measure{}.Of(cost, whole))
	if g.Value == spell.Percent {
		return append(dst, '%')
	}
	return dst
}

func (g *grapher) appendName(dst []byte, frame *calltree.Frame) []byte {
	l := frame.Location
	if l.Function == nil && !frame.Inlined {
		return spell.AppendHex(append(dst, "0x"...), l.Addr)
	}
	dst = append(dst, g.name(frame.Name)...)
	switch {
	case g.Detail < calltree.ByLine, l.Binary.Kind == input.Cut:
	case frame.Pos.File != nil:
		dst = spell.AppendDecimal(append(dst, " "+spell.Path(frame.Pos.File.Path, g.fullPaths)...), ":", uint64(frame.Pos.Line))
	case l.Function != nil && !l.Image.Listed:
		dst = spell.AppendDecimal(dst, " +", l.Within())
	}
	if frame.Inlined {
		return append(dst, " (inlined)"...)
	}
	return dst
}
