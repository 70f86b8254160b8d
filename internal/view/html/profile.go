package html

import (
	"encoding/json"
	"io"
	"math"
	"strconv"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/internal/view/spell"
)

// Options say what a profile's page holds.
type Options struct {
	Title string
	// Cover is the percentage of the cost whose functions are included.
	Cover   float64
	Measure profile.Measure
}

// writer makes the data of one page.
type writer struct {
	Options
	catalog *listing.Catalog
	ids     map[start]int // of the functions on the page
}

type start struct {
	image *image.Image
	addr  disasm.Addr
}

// index is the data that the page reads when it opens. It has each function's listing parsed on first showing it.
type index struct {
	Title     string     `json:"title"`
	Measure   string     `json:"measure"`
	Events    []event    `json:"events"`
	Functions []summary  `json:"functions"`
	HasCalls  bool       `json:"hasCalls"`
	HasSource bool       `json:"hasSource"`
	HasTypes  bool       `json:"hasTypes"`
	Shown     cost       `json:"shown"`
	Missed    cost       `json:"missed"`
	LeftOut   cost       `json:"leftOut"`
	Misses    []miss     `json:"misses"`
	Findings  []*finding `json:"findings,omitempty"`
	Notes     []string   `json:"notes"`
}

type event struct {
	Name    string `json:"name"`
	Samples uint64 `json:"samples"`
	Timer   bool   `json:"timer"`
	Precise bool   `json:"precise"`
}

type summary struct {
	ID    int    `json:"id"`
	Name  string `json:"name"`
	Image string `json:"image"`
	Cost  cost   `json:"cost"`
	Total cost   `json:"total,omitempty"`
}

type miss struct {
	Image     string    `json:"image"`
	Reason    string    `json:"reason"`
	Cost      cost      `json:"cost"`
	Functions []summary `json:"functions,omitempty"`
}

// cost has the samples and the percentage of each event.
type cost [][2]float64

// Write writes a profile's page, and returns how many functions are on it.
func Write(out io.Writer, p *listing.Catalog, opts Options) (int, error) {
	head := page{
		body:   "profile.html",
		styles: []string{"theme.css", "page.css", "profile.css", "listing.css", "findings.css", "types.css"},
		scripts: []string{"dom.js", "theme.js", "syntax.js", "list.js", "figures.js", "links.js", "functions.js", "source.js",
			"arrows.js", "strip.js", "assembly.js", "detail.js", "findings.js", "summary.js", "types.js", "keys.js", "profile.js"},
	}.appendHead(nil)
	if _, err := out.Write(head); err != nil {
		return 0, err
	}

	entries := p.Covering(opts.Cover)
	w := writer{opts, p, make(map[start]int, len(entries))}
	for id, e := range entries {
		w.ids[start{e.Image, e.Symbol.Addr}] = id
	}
	outcomes := make([]struct{ written, hasSource bool }, len(entries))
	written, err := p.Render(out, entries, func(dst []byte, f *listing.Function) []byte {
		id, l := w.ids[start{f.Image, f.Symbol.Addr}], w.listing(f)
		outcomes[id].written, outcomes[id].hasSource = true, l.hasSource
		return appendData(dst, "f"+strconv.Itoa(id), marshal(l))
	})
	if err != nil {
		return written, err
	}

	x := index{Title: opts.Title, Measure: opts.Measure.String(), HasCalls: p.Children, Notes: p.Notes()}
	var shown []*listing.Entry
	for id, e := range entries {
		if outcomes[id].written {
			shown, x.Functions = append(shown, e), append(x.Functions, w.summary(id, e))
			x.HasSource = x.HasSource || outcomes[id].hasSource
		}
	}
	w.account(&x, shown)
	x.Findings = w.findings()
	var tail []byte
	if tables := w.typeTables(); tables != nil {
		tail, x.HasTypes = appendData(tail, "types", marshal(tables)), true
	}
	_, err = out.Write(appendData(tail, "index", marshal(x)))
	return written, err
}

// account adds the events, and where their samples went.
func (w *writer) account(x *index, shown []*listing.Entry) {
	const namedPerMiss = 20
	for _, e := range w.catalog.Events {
		x.Events = append(x.Events, event{e.Name, e.Total.Samples, e.Timer(), e.Precise()})
	}
	account := w.catalog.Account(shown)
	x.Shown, x.Missed, x.LeftOut = w.share(account.Shown), w.share(account.Missed), w.share(account.LeftOut)
	for _, m := range w.catalog.Misses() {
		group := miss{Image: m.Image, Reason: m.Reason, Cost: w.share(m.Costs)}
		for _, f := range m.Functions[:min(len(m.Functions), namedPerMiss)] {
			group.Functions = append(group.Functions, summary{ID: -1, Name: f.Name, Image: m.Image, Cost: w.share(f.Costs)})
		}
		x.Misses = append(x.Misses, group)
	}
}

func (w *writer) summary(id int, e *listing.Entry) summary {
	return summary{id, spell.Title(e), e.Image.Name, w.share(e.Costs), w.share(e.Total)}
}

// share gives costs as percentages of the whole profile.
func (w *writer) share(costs profile.Costs) cost {
	return figures(costs, func(event int) float64 { return w.catalog.Share(costs, event) })
}

// within gives costs as the user wants those in a function.
func (w *writer) within(f *listing.Function, costs profile.Costs) cost {
	return figures(costs, func(event int) float64 { return f.Percent(w.Measure, costs, event) })
}

func figures(costs profile.Costs, percent func(event int) float64) (c cost) {
	for event := range costs {
		c = append(c, [2]float64{float64(costs[event].Samples), math.Round(100*percent(event)) / 100})
	}
	return c
}

func marshal[T index | *function | *typeTables](data T) []byte {
	text, err := json.Marshal(data)
	if err != nil {
		panic(err) // these types hold only strings and finite numbers
	}
	return text
}
