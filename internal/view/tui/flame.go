package tui

import (
	"slices"
	"strings"

	"github.com/hotasm/hotasm/internal/calltree"
	"github.com/hotasm/hotasm/internal/profile"
)

// flame is a tree as boxes whose widths are their costs, with the top of the tree at the top of the screen. Its window
// has a row for each box of the spine, so that whatever moves a cursor through rows moves it along the path.
type flame struct {
	window
	zoom    *calltree.Node // the node that has the whole width, or nil for the top
	boxes   [][]box        // by row, from left to right; nil if they are to be laid out
	columns int
	spine   []limb // the tree's path, and its way on through the boxes below
}

// legible is the fewest columns that say something of a name.
const legible = 8

type box struct {
	limb
	x, width int
}

// layOut returns the boxes that fill at least a column, if the last of some limbs, and so those above it, fill all.
func (t *tree) layOut(above []limb, columns int) (rows [][]box) {
	parent, whole := t.top, t.top.Total
	for _, l := range above {
		rows = append(rows, []box{{l, 0, columns}})
		parent, whole = l.last, l.first.Total
	}
	var add func(parent *calltree.Node, row int, left float64)
	add = func(parent *calltree.Node, row int, left float64) {
		for _, child := range parent.Children() {
			width := float64(columns) * (profile.Measure{}).Of(child.Total, whole) / 100
			if width < 1 {
				break
			}
			if row == len(rows) {
				rows = append(rows, nil)
			}
			l, x := t.limbFrom(child), int(left+0.5)
			rows[row] = append(rows[row], box{l, x, int(left+width+0.5) - x})
			add(l.last, row+1, left)
			left += width
		}
	}
	add(parent, len(rows), 0)
	return rows
}

func (f *flame) find(row int, first *calltree.Node) int {
	if row >= len(f.boxes) {
		return -1
	}
	return slices.IndexFunc(f.boxes[row], func(b box) bool { return b.first == first })
}

// zoomTo gives the whole width to the last of so many limbs of the path.
func (t *tree) zoomTo(limbs int) {
	f := &t.flame
	f.zoom = nil
	if limbs > 0 {
		f.zoom = t.path[limbs-1].last
	}
	f.boxes = t.layOut(t.path[:limbs], f.columns)
}

// zoomed returns how many limbs of the path lead to the zoomed one. It is zero if the path does not.
func (t *tree) zoomed() int {
	return 1 + slices.IndexFunc(t.path, func(l limb) bool { return l.last == t.flame.zoom })
}

// zoomOut goes back to the nearest limb above the zoomed one that is wider.
func (t *tree) zoomOut() {
	limbs := t.zoomed()
	for limbs > 1 && t.path[limbs-2].first.Total == t.path[limbs-1].first.Total {
		limbs--
	}
	t.zoomTo(max(limbs-1, 0))
}

// settleFlame zooms no more than it must for the cursor to have a box, and puts the window's cursor on that.
func (t *tree) settleFlame(columns int) {
	f, row := &t.flame, len(t.path)-1
	if f.boxes == nil || f.columns != columns {
		f.columns = columns
		t.zoomTo(t.zoomed())
	}
	if f.find(row, t.cursor().first) < 0 {
		limbs, whole := 0, t.top.Total
		for limbs <= row && float64(columns)*(profile.Measure{}).Of(t.cursor().first.Total, whole) < 100*legible {
			whole = t.path[limbs].first.Total
			limbs++
		}
		t.zoomTo(limbs)
	}
	f.spine = append(f.spine[:0], t.path...)
	for below := row + 1; !f.spine[below-1].last.IsLeaf(); below++ {
		parent := f.spine[below-1].last
		at := f.find(below, t.next(parent))
		if at < 0 {
			at = f.find(below, parent.Children()[0])
		}
		if at < 0 {
			break
		}
		f.spine = append(f.spine, f.boxes[below][at].limb)
	}
	f.count = len(f.spine)
	f.reveal(row)
}

// sideways goes to the box to the left or the right of the cursor's.
func (t *tree) sideways(by int) {
	row := t.flame.boxes[len(t.path)-1]
	at := t.flame.find(len(t.path)-1, t.cursor().first) + by
	if at >= 0 && at < len(row) {
		t.goTo(row[at].last)
	}
}

// boxAt returns the box at a point of the screen, or nil.
func (f *flame) boxAt(x, y int) *box {
	row := f.top + y - f.y
	if !f.holds(x, y) || row >= len(f.boxes) {
		return nil
	}
	at := slices.IndexFunc(f.boxes[row], func(b box) bool { return x >= b.x && x < b.x+b.width })
	if at < 0 {
		return nil
	}
	return &f.boxes[row][at]
}

// drawFlameHome gives the graph the rows that it needs, and the code of the cursor the rest.
func (m *model) drawFlameHome(t *tree, a area) []string {
	need := len(t.flame.boxes) + 1
	if a.height-need < leastPreview {
		m.hidePreview()
		return m.drawFlame(t, a)
	}
	return append(m.drawFlame(t, area{0, a.y, a.width, need}), m.drawPreview(area{0, a.y + need, a.width, a.height - need})...)
}

func (m *model) drawFlame(t *tree, a area) []string {
	f := &t.flame
	f.count = len(f.boxes)
	f.place(a)
	lines := f.lines(func(row int) string {
		var line strings.Builder
		x := 0
		for i, b := range f.boxes[row] {
			line.WriteString(blanks(b.x - x))
			line.WriteString(m.boxInk(t, b, row+i).on(boxText(t, b)))
			x = b.x + b.width
		}
		return fit(line.String(), a.width)
	})
	f.count = len(f.spine)
	return lines
}

// boxText starts with an edge, which parts boxes where there are no colours.
func boxText(t *tree, b box) string {
	const shortest = 3
	if b.width <= shortest {
		return fit("▏", b.width)
	}
	return fit("▏"+t.limbName(b.limb, b.width-1), b.width)
}

func (m *model) boxInk(t *tree, b box, shade int) ink {
	inks, frame := &m.theme.flame, b.last.Frame
	switch {
	case b.limb == t.cursor():
		return inks.cursor
	case m.search.pattern != nil && slices.ContainsFunc(b.nodes(), func(n *calltree.Node) bool { return t.matches(n.Frame, &m.search) }):
		return inks.match
	case isCut(frame):
		return inks.cut
	case frame.Location.Image != nil && frame.Location.Image.Kernel:
		return inks.kernel[shade%2]
	case t.library[frame]:
		return inks.library[shade%2]
	}
	return inks.own[shade%2]
}
