package calltree_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/calltree"
	"github.com/hotasm/hotasm/internal/profile/profiletest"
	"github.com/hotasm/hotasm/internal/testenv"
)

func graphOf(lines ...string) *calltree.Graph {
	return calltree.New(profiletest.Read(profiletest.Everything, profiletest.Of(lines...)...), 0, calltree.Options{Inlined: true})
}

// draw returns a tree as name:total(children).
func draw(n *calltree.Node) string {
	var children []string
	for _, child := range n.Children() {
		children = append(children, draw(child))
	}
	if n.Frame == nil {
		return strings.Join(children, " ")
	}
	return strings.TrimSuffix(fmt.Sprintf("%s:%d(%s)", n.Name, n.Total.Samples, strings.Join(children, " ")), "()")
}

// around returns the tree of what a function called, or of who called it.
func around(g *calltree.Graph, name string, upwards bool) *calltree.Node {
	tag := slices.IndexFunc(g.Frames, func(f *calltree.Frame) bool { return f.Name == name })
	return g.Around(calltree.Tag(tag), upwards, true)
}

func TestTrees(t *testing.T) {
	g := graphOf("main;run;run;step+0 4", "main;run;memcpy 2", "main;parse;memcpy 1", "main;gone 8")
	for _, c := range []struct {
		tree *calltree.Node
		want string
	}{
		{g.TopDown(), "main:15([gone.so]:8 run:6(run:4(step:4(mix:4)) memcpy:2) parse:1(memcpy:1))"},
		{g.BottomUp(), "[gone.so]:8(main:8) mix:4(step:4(run:4(run:4(main:4)))) memcpy:3(run:2(main:2) parse:1(main:1))"},
		{around(g, "run", false), "run:6(run:4(step:4(mix:4)) memcpy:2)"},
		{around(g, "run", true), "run:6(run:4(main:4) main:2)"},
	} {
		if got := draw(c.tree); got != c.want {
			t.Errorf("got  %s\nwant %s", got, c.want)
		}
	}
}

func TestPlaceIsTheHottestInstructionOrTheCall(t *testing.T) {
	g := graphOf("main;run+1 5", "main;run+2 3", "main;run;memcpy 4")
	run := g.TopDown().Children()[0].Children()[0]
	caller := around(g, "memcpy", true).Children()[0].Children()[0]
	if run.Place().Within() != 1 || caller.Place().Name() != "run" || caller.Place().Within() != 8 {
		t.Errorf("run opens at %d, and as a caller at %d", run.Place().Within(), caller.Place().Within())
	}
}

func TestInlinedFramesFollowTheCause(t *testing.T) {
	p := profiletest.Read(profiletest.Everything, profiletest.Of("main;step+2 3")...)
	before := p.Locations()[p.Counts[0].Location].Addr - 1 // in mix
	g := calltree.New(p, 0, calltree.Options{Inlined: true, Causes: []disasm.Addr{before}})
	if got := draw(g.TopDown()); got != "main:3(step:3(mix:3))" {
		t.Errorf("got %s", got)
	}
	if place := g.BottomUp().Children()[0].Place(); place.Within() != 2 {
		t.Errorf("mix opens at %d", place.Within())
	}
}

func TestNodesAreTheSamplesAlongTheirPaths(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		g := calltree.New(profiletest.Read(profiletest.Everything, profiletest.Draw(t)...), 0, calltree.Options{Inlined: true})
		for work := slices.Concat(g.TopDown().Children(), g.BottomUp().Children()); len(work) > 0; work = work[1:] {
			n := work[0]
			if along := g.Along(n.Path()).Events[0].Total; along != n.Total || n.IsLeaf() != (len(n.Children()) == 0) || n.Place() == nil {
				t.Fatalf("%s: %v along its path", draw(n), along)
			}
			work = append(work, n.Children()...)
		}
	})
}

func TestLeavesAndFloorAgreeWithTheNodes(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		g := calltree.New(profiletest.Read(profiletest.Everything, profiletest.Draw(t)...), 0, calltree.Options{Inlined: true})
		self := make([]uint64, g.Size())
		for count, number := range g.Leaves() {
			self[number] += count.Samples
		}
		var totals []uint64
		for work := g.TopDown().Children(); len(work) > 0; work = work[1:] {
			n := work[0]
			if self[n.Number()] != n.Self.Samples {
				t.Fatalf("%s: its leaves have %d samples", draw(n), self[n.Number()])
			}
			totals = append(totals, n.Total.Samples)
			work = append(work, n.Children()...)
		}
		slices.Sort(totals)
		slices.Reverse(totals)
		for n, want := range append(totals, 0) {
			if got := g.Floor(n); got != want {
				t.Fatalf("the floor for %d of %v is %d", n, totals, got)
			}
		}
	})
}

func TestStacksAreThoseOfTheSamples(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		samples := profiletest.Draw(t)
		want, got := map[string]uint64{}, map[string]uint64{}
		for _, s := range samples {
			if stack, _, _ := strings.Cut(s.Stack, "+"); s.Event == 0 {
				want[strings.ReplaceAll(stack, "gone", "[gone.so]")] += s.Count
			}
		}
		for stack, cost := range calltree.New(profiletest.Read(profiletest.Everything, samples...), 0, calltree.Options{Detail: calltree.ByName}).Stacks() {
			var names []string
			for _, f := range stack {
				names = append(names, f.Name)
			}
			got[strings.Join(names, ";")] = cost.Samples
		}
		if !maps.Equal(got, want) {
			t.Fatalf("got  %v\nwant %v", got, want)
		}
	})
}

func TestFindTakesTheHottestPathsFirst(t *testing.T) {
	g := graphOf("main;run 9", "main;run;memcpy 2", "main;parse;memcpy 3", "main;parse;parse;memcpy 1")
	for _, c := range []struct {
		tree       *calltree.Node
		name, want string
	}{
		{g.TopDown(), "memcpy", "6 [parse>memcpy:3 parse>memcpy:1 run>memcpy:2]"},
		{g.BottomUp(), "parse", "4 [memcpy>parse:4]"},
		{g.BottomUp(), "main", "15 [run>main:9 parse>main:3 parse>main:1 run>main:2]"},
		{g.TopDown(), "absent", "0 []"},
	} {
		cost, found := c.tree.Find(func(f *calltree.Frame) bool { return f.Name == c.name })
		var nodes []string
		for n := range found {
			nodes = append(nodes, fmt.Sprintf("%s>%s:%d", n.Parent.Name, n.Name, n.Total.Samples))
		}
		if got := fmt.Sprint(cost.Samples, nodes); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}
