package html

// paths is a call tree by column, as calltree.js reads it. Node 0 is the root, and every other comes after its parent.
type paths struct {
	Frames []frame `json:"frames"`
	Parent []int   `json:"parent"`
	Frame  []int   `json:"frame"`

	numbers map[frame]int
}

// frame is a function, or the inlined copies of one.
type frame struct {
	Name    string `json:"name"`
	Whole   string `json:"whole,omitempty"` // if that is not Name
	Image   string `json:"image,omitempty"`
	Inlined bool   `json:"inlined,omitempty"`
	Owner   owner  `json:"owner,omitempty"`
}

// owner is whose code a frame is. It is empty where there is no function.
type owner string

const (
	user    owner = "user"
	library owner = "library"
	kernel  owner = "kernel"
)

// encodePaths encodes the part of a tree that children leads to, such as one of [calltree.Node]. It also returns the
// nodes by their numbers, for the caller to add its own columns. The root is not asked for its frame.
func encodePaths[Node any](root Node, children func(Node) []Node, frameOf func(Node) frame) (*paths, []Node) {
	p := &paths{numbers: map[frame]int{}}
	p.add(0, frame{Name: "all"})
	nodes := []Node{root}
	for parent := 0; parent < len(nodes); parent++ {
		for _, child := range children(nodes[parent]) {
			p.add(parent, frameOf(child))
			nodes = append(nodes, child)
		}
	}
	return p, nodes
}

// add adds a node, and returns its number.
func (p *paths) add(parent int, f frame) int {
	number, known := p.numbers[f]
	if !known {
		number = len(p.Frames)
		p.numbers[f] = number
		p.Frames = append(p.Frames, f)
	}
	p.Parent = append(p.Parent, parent)
	p.Frame = append(p.Frame, number)
	return len(p.Parent) - 1
}
