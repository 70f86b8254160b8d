package tui

import (
	"iter"

	"github.com/hotasm/hotasm/internal/calltree"
	"github.com/hotasm/hotasm/internal/profile"
)

// hits is the nodes that match a search, which are found as the user goes through them.
type hits struct {
	text  string
	cost  profile.Cost
	nodes iter.Seq[*calltree.Node]
	at    int
}

func (t *tree) matches(frame *calltree.Frame, s *search) bool {
	return s.pattern != nil && (s.pattern.MatchString(t.name(frame)) || s.pattern.MatchString(frame.Name))
}

// findFrame goes to the next match, or with a sense of -1 the previous, hottest first.
func (m *model) findFrame(t *tree, sense int) {
	s := &m.search
	if t.hits == nil || t.hits.text != s.last {
		t.hits = &hits{text: s.last, at: -sense}
		t.hits.cost, t.hits.nodes = t.top.Find(func(frame *calltree.Frame) bool { return t.matches(frame, s) })
	}
	want := max(t.hits.at+sense, 0)
	var found []*calltree.Node
	for n := range t.hits.nodes {
		found = append(found, n)
		if len(found) > want {
			break
		}
	}
	if len(found) == 0 {
		m.message = "Not found: " + s.last
		return
	}
	t.hits.at = want % len(found)
	t.goTo(found[t.hits.at])
}
