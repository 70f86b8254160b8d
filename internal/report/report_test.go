package report_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/hotasm/hotasm/internal/calltree"
	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/internal/profile/profiletest"
	"github.com/hotasm/hotasm/internal/report"
	"github.com/hotasm/hotasm/internal/resolve"
	"github.com/hotasm/hotasm/internal/testenv"
)

func build(q report.Query, samples ...profiletest.Sample) (*report.Report, error) {
	q.Grouping = profile.Together
	return report.Build(profiletest.Read(q.Request(), samples...), &q)
}

// rows returns the rows that are shown, as "function self/total" of the first event.
func rows(t *testing.T, q report.Query, samples ...profiletest.Sample) string {
	t.Helper()
	q.Keys = append(q.Keys, report.Sym)
	r, err := build(q, samples...)
	if err != nil {
		t.Fatal(err)
	}
	var texts []string
	for _, row := range r.Tables[0].Rows[:r.Tables[0].Shown] {
		texts = append(texts, fmt.Sprintf("%s %d/%d", row.Function, row.Self[0].Samples, row.Total[0].Samples))
	}
	return strings.Join(texts, ", ")
}

func TestRows(t *testing.T) {
	samples := profiletest.Of("main;run;run;step+0 4", "main;spin<long> 2", "main;run 1")
	for want, q := range map[string]report.Query{
		"step 4/4, spin<long> 2/2, run 1/1":                    {},
		"main 0/7, run 1/5, mix 0/4, step 4/4, spin<long> 2/2": {Children: true, Inlined: true},
		"spin<long> 2/2":           {Symbols: resolve.ParsePatterns("spin")},
		"step 4/4":                 {Symbols: resolve.ParsePatterns("mix")},
		"mix 0/4":                  {Symbols: resolve.ParsePatterns("mix"), Children: true, Inlined: true},
		"step 4/4, spin<long> 2/2": {Limit: 20},
		"step 4/4, run 1/1":        {Symbols: resolve.ParsePatterns("mix,run")},
	} {
		if got := rows(t, q, samples...); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	if _, err := build(report.Query{Symbols: resolve.ParsePatterns("stop")}, samples...); err == nil || !strings.Contains(err.Error(), "closest are step") {
		t.Errorf("got %v", err)
	}
}

func TestLimitKeepsWhatIsHotInAnyEvent(t *testing.T) {
	samples := append(profiletest.Of("main 90", "run 9", "parse 1"), profiletest.Sample{Stack: "parse", Event: 1, Period: 1})
	if got := rows(t, report.Query{Limit: 50}, samples...); got != "main 90/90, parse 1/1" {
		t.Errorf("got %s", got)
	}
}

func TestSamplesCountWhereThereAreNoPeriods(t *testing.T) {
	table := testenv.Must(build(report.Query{Keys: []report.Column{report.Sym}}, profiletest.Sample{Stack: "main"}, profiletest.Sample{Stack: "run", Count: 3})).Tables[0]
	if first := table.Rows[0]; first.Function != "run" || table.Percent(first.Self, 0) != 75 {
		t.Errorf("%s has %v%%", first.Function, table.Percent(first.Self, 0))
	}
}

func TestTimeComesInOrder(t *testing.T) {
	samples := []profiletest.Sample{{Stack: "run", Time: 25, Count: 9}, {Stack: "main", Time: 10}, {Stack: "main", Time: 19}, {Stack: "main", Time: 20}}
	if got := rows(t, report.Query{Keys: []report.Column{report.Time}, Quantum: 10}, samples...); got != "main 2/2, run 9/9, main 1/1" {
		t.Errorf("got %s", got)
	}
}

// The listing, the table and the call tree are three sums of one profile.
func TestQueriesAgree(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		samples := profiletest.Draw(t)
		p := profiletest.Read(profiletest.Everything, samples...)
		r := testenv.Must(report.Build(p, &report.Query{Keys: []report.Column{report.Sym}, Children: true, Grouping: profile.Together, KeepEmpty: true}))
		catalog := listing.New(p, nil, listing.Options{Names: profiletest.Names(), Totals: true})
		entries := map[string]*listing.Entry{}
		for _, e := range catalog.Entries {
			entries[e.Name()] = e
		}
		for event := range p.Events {
			graph := calltree.New(p, event, calltree.Options{})
			var sum profile.Cost
			for _, row := range r.Tables[0].Rows {
				sum.Add(row.Self[event])
				if row.Function == "" {
					continue
				}
				e := entries[row.Function]
				tag := calltree.Tag(slices.IndexFunc(graph.Frames, func(f *calltree.Frame) bool { return f.Location.Function == e.Function }))
				totals := []profile.Cost{e.Total.At(event), graph.Around(tag, false, true).Total, graph.Around(tag, true, true).Total}
				if row.Self[event] != e.Costs.At(event) || !slices.Equal(totals, slices.Repeat(row.Total[event:event+1], 3)) {
					t.Fatalf("%s: the table has %v and %v, and the rest %v and %v", row.Function, row.Self, row.Total, e.Costs, totals)
				}
			}
			if sum != p.Events[event].Total || sum != graph.Total() {
				t.Fatalf("the rows add up to %v, and the graph to %v, of %v", sum, graph.Total(), p.Events[event].Total)
			}
		}
		for name, e := range entries {
			if under := profiletest.Read(profile.Request{Caller: name}, samples...).Samples(); under != e.Total.Samples() {
				t.Fatalf("%d samples pass the filter for %s, whose total is %d", under, name, e.Total.Samples())
			}
		}
	})
}

func TestEachRowsTreeHoldsItsSamples(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		q := report.Query{
			Keys:     rapid.SampledFrom([][]report.Column{{report.Sym}, {report.Comm, report.DSO}, {report.SymOff}}).Draw(t, "keys"),
			Children: rapid.Bool().Draw(t, "children"),
			Inlined:  rapid.Bool().Draw(t, "inlined"),
			Graphs:   &report.Graphs{Upwards: rapid.Bool().Draw(t, "upwards"), Detail: calltree.BySymbol},
		}
		var check func(n *calltree.Node)
		check = func(n *calltree.Node) {
			sum := n.Self
			for _, child := range n.Children() {
				sum.Add(child.Total)
				check(child)
			}
			if sum != n.Total {
				t.Fatalf("the parts of a node add up to %v, not %v", sum, n.Total)
			}
		}
		for _, row := range testenv.Must(build(q, profiletest.Draw(t)...)).Tables[0].Rows {
			if top := row.Tree(); top.Total != row.Total[0] {
				t.Fatalf("the tree of %+v has %v, not %v", row.Place, top.Total, row.Total[0])
			}
			check(row.Tree())
		}
	})
}
