package html

import (
	"bufio"
	"io"
	"math"
	"slices"
	"strconv"
	"sync"

	"github.com/hotasm/hotasm/internal/calltree"
	"github.com/hotasm/hotasm/internal/debuginfo"
	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/parallel"
	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/internal/view/spell"
)

// Options say what a profile's page holds.
type Options struct {
	Title string
	// Cover is the percentage of the cost whose functions are included.
	Cover float64
	// Limit is the most bytes that the page takes, or zero. It keeps less of what is cold to fit.
	Limit int
	// Narrow keeps the flame graph to the samples in or under the catalog's functions.
	Narrow  bool
	Measure profile.Measure
}

// The shares of a page's limit that its parts may take. The listings have what these leave.
const (
	treeShare    = 0.25
	typesShare   = 0.1
	summaryShare = 0.15 // the list of functions
	indexShare   = 0.05 // the rest of the index
)

// writer makes the data of one page.
type writer struct {
	Options
	catalog *listing.Catalog
	names   spell.Names
	// entries are the functions that the page will hold if there is room, by their ids.
	entries []*listing.Entry
	ids     map[start]int
	// wanted is how many there would be with no limit, and summarySize the bytes that the list of them takes.
	wanted, summarySize int
	inlined             []*listing.InlinedFunction
	tables              map[*debuginfo.Type]string // the names of the types that have samples
	// typeNames has the short names of types, each of which many functions touch.
	typeNames parallel.Memo[string, string]
}

// cost has the samples and the percentage of each event.
type cost [][2]float64

// Write writes a profile's page, and returns how many functions are on it.
func Write(out io.Writer, c *listing.Catalog, opts Options) (int, error) {
	building := c.Options
	building.PlainFrames = true // the costs on a page are those of excerpts
	w := &writer{Options: opts, catalog: c.With(building)}
	head, tail := w.prepare()
	const bufferSize = 64 << 10
	buffered := bufio.NewWriterSize(out, bufferSize) // which keeps its first error for Flush
	_, _ = buffered.Write(head)
	shelf, err := w.writeListings(buffered, w.room(1-indexShare)-len(head)-len(tail)-w.summarySize)
	if err != nil {
		return len(shelf.entries), err
	}
	_, _ = buffered.Write(tail)
	_, _ = buffered.Write(packWithin(w.room(indexShare)+w.summarySize, "index", longestList, func(n int) *index {
		return w.index(shelf, n)
	}))
	return len(shelf.entries), buffered.Flush()
}

// prepare does all that must come before the listings, and returns what the page has before and after those. Each
// part has stretches that keep only one processor busy, such as inflating debug information, so they run together.
func (w *writer) prepare() (head, tail []byte) {
	c := w.catalog
	plan := sync.OnceValue(w.plan)
	var types []byte
	var parts sync.WaitGroup
	parts.Go(func() { c.Findings() })
	parts.Go(c.IndexCalls)
	parts.Go(func() { head = profilePage.appendHead(nil) })
	if c.Types {
		parts.Go(func() {
			sums := c.DataTypes()
			plan()
			types = w.packTypes(sums)
		})
	}
	trees := w.packTrees(plan())
	parts.Wait()
	return head, slices.Concat(types, trees)
}

// plan names the functions and chooses those for the page. That takes the frames of the call trees, which it returns.
func (w *writer) plan() *calltree.Builder {
	c := w.catalog
	graphs := calltree.NewBuilder(c.Profile, calltree.WithInlined(c.Profile, c.Source != nil, c.Skid))
	w.inlined = c.InlinedFunctions(graphs.Lines)
	w.findNames(graphs)
	wanted := w.byPriority(c.Covering(w.Cover))
	w.wanted = len(wanted)
	w.summarySize = len(packWithin(w.room(summaryShare), "", len(wanted), func(n int) []summary {
		w.choose(wanted[:n])
		return w.summaries(w.entries)
	}))
	return graphs
}

var profilePage = page{
	body:   "profile.html",
	styles: []string{"theme.css", "page.css", "profile.css", "listing.css", "types.css", "flame.css", "overview.css"},
	scripts: []string{
		"dom.js", "packed.js", "theme.js", "syntax.js", "list.js", "figures.js", "links.js", "targets.js", "resize.js",
		"functions.js", "calls.js", "source.js", "arrows.js", "strip.js", "assembly.js", "detail.js", "find.js",
		"calltree.js", "flame.js", "samples.js", "timeline.js", "findings.js", "branches.js", "overview.js",
		"summary.js", "types.js", "keys.js", "profile.js",
	},
}

// room returns a share of the limit.
func (w *writer) room(share float64) int {
	if w.Limit == 0 {
		return math.MaxInt / 4
	}
	return int(share * float64(w.Limit))
}

// findNames shortens together all the names that the page can show.
func (w *writer) findNames(graphs *calltree.Builder) {
	var inlined []string
	for _, f := range graphs.Of(nil).Frames {
		if f.Inlined {
			inlined = append(inlined, f.Name)
		}
	}
	for _, f := range w.inlined {
		inlined = append(inlined, f.Name)
	}
	w.names = spell.NewNames(w.catalog.Functions(), inlined...)
}

// choose numbers the functions that the page is to hold.
func (w *writer) choose(entries []*listing.Entry) {
	w.entries = entries
	w.ids = make(map[start]int, len(entries))
	for id, e := range entries {
		w.ids[startOf(e.Function)] = id
	}
}

// share gives costs as percentages of the whole profile.
func (w *writer) share(costs profile.Costs) cost {
	return figures(costs, func(event int) float64 { return w.catalog.Share(costs, event) })
}

// within gives costs as the user wants those in a function.
func (w *writer) within(f *listing.Function, costs profile.Costs) cost {
	return figures(costs, func(event int) float64 { return f.Percent(w.Measure, costs, event) })
}

// under is like within, for the costs under calls.
func (w *writer) under(f *listing.Function, costs profile.Costs) cost {
	return figures(costs, func(event int) float64 { return f.PercentUnder(w.Measure, costs, event) })
}

func figures(costs profile.Costs, percent func(event int) float64) (c cost) {
	for event := range costs {
		c = append(c, [2]float64{float64(costs[event].Samples), rounded(percent(event))})
	}
	return c
}

func rounded(figure float64) float64 { return math.Round(100*figure) / 100 }

// first returns up to n items, and how many more there are.
func first[T any](items []T, n int) ([]T, int) {
	n = min(n, len(items))
	return slices.Clip(items[:n]), len(items) - n
}

func hex[T ~uint64](n T) string { return strconv.FormatUint(uint64(n), 16) }
