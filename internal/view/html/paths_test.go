package html

import (
	"slices"
	"testing"
)

func TestPathsShareFramesAndPutParentsFirst(t *testing.T) {
	calls := map[string][]string{"": {"m"}, "m": {"ma", "mb"}, "ma": {"mab"}}
	p, nodes := encodePaths("", func(path string) []string { return calls[path] },
		func(path string) frame { return frame{Name: path[len(path)-1:]} })
	if !slices.Equal(nodes, []string{"", "m", "ma", "mb", "mab"}) || len(p.Frames) != 4 {
		t.Fatalf("nodes %q, frames %v", nodes, p.Frames)
	}
	for id := 1; id < len(nodes); id++ {
		if got := nodes[p.Parent[id]] + p.Frames[p.Frame[id]].Name; got != nodes[id] {
			t.Errorf("node %d is %s, want %s", id, got, nodes[id])
		}
	}
}
