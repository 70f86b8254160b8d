package tui

import (
	"fmt"
	"strings"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/internal/resolve"
	"github.com/hotasm/hotasm/internal/short"
	"github.com/hotasm/hotasm/internal/view/spell"
)

// This file has the sheets that offer places to go to.

// choice is a row of a sheet.
type choice struct {
	figures, name, binary string
	// about is paragraphs that are shown while the cursor is on the row.
	about []string
	// take and narrow do what Enter and F do. They are nil where those have nothing to act on.
	take, narrow func()
}

func (m *model) offer(title, heading string, choices []choice) {
	m.sheet = &sheet{title: title, heading: heading, choices: choices}
	m.sheet.count = len(choices)
}

func (m *model) drawChoices(a area) []string {
	s := m.sheet
	var about []string
	for _, paragraph := range s.choices[s.cursor].about {
		about = appendParagraph(append(about, ""), paragraph, a.width)
	}
	if about != nil {
		about = fill(area{width: a.width, height: a.height / 2}, about)
	}
	s.place(area{a.x, a.y + 1, a.width, a.height - 1 - len(about)})
	lines := s.lines(func(row int) string {
		c := s.choices[row]
		binary := fit(c.binary, min(short.Width(c.binary), a.width/4))
		line := spread(c.figures+"  "+short.Fit(c.name, a.width-short.Width(c.figures+binary)-4), m.theme.faint.on(binary)+" ", a.width)
		if row == s.cursor {
			return m.theme.cursor.behind(line)
		}
		return line
	})
	return append(append([]string{m.theme.faint.on(fit(s.heading, a.width))}, lines...), about...)
}

// choose does what Enter does on a sheet.
func (m *model) choose() {
	s := m.sheet
	switch {
	case s.choices == nil:
		m.sheet = nil
	case s.choices[s.cursor].take == nil:
		m.message = "That code is in no known function."
	default:
		m.sheet = nil
		s.choices[s.cursor].take()
	}
}

// chooseNarrowed does what F does on a sheet.
func (m *model) chooseNarrowed() {
	if s := m.sheet; s.choices != nil && s.choices[s.cursor].narrow != nil {
		m.sheet = nil
		s.choices[s.cursor].narrow()
	}
}

// placeChoice leads to an instruction.
func (m *model) placeChoice(figures string, l *resolve.Location) choice {
	c := choice{figures: figures, binary: spell.Path(l.Binary.Path, m.FullPaths)}
	target := resolve.Target{Addr: l.Addr}
	if l.Function != nil {
		target.Name = m.names.Function(l.Function)
		if !l.Image.Listed {
			target.Offset = l.Within()
		}
		c.take = func() { m.enter(m.catalog.EntryAt(l.Image, l.Addr), l.Addr) }
	}
	c.name = string(spell.AppendTarget(nil, target))
	return c
}

func (m *model) findCallers() {
	l := m.inSight()
	if l == nil || !m.needChains() {
		return
	}
	catalog := m.catalog
	inBackground(m, func() []listing.Caller { return catalog.Callers(l.entry) }, func(callers []listing.Caller) {
		if l == m.inSight() && m.search.prompt == "" {
			m.showCallers(l.entry, callers)
		}
	})
}

func (m *model) showCallers(e *listing.Entry, callers []listing.Caller) {
	if len(callers) == 0 {
		m.message = "No call chain shows a caller of this function."
		return
	}
	whole := m.catalog.EntryAt(e.Image, e.Symbol.Addr)
	choices := make([]choice, len(callers))
	for i, caller := range callers {
		figures := m.figures(caller.Costs, func(costs profile.Costs, event int) float64 { return whole.PercentUnder(m.Measure, costs, event) })
		choices[i] = m.placeChoice(figures, caller.Location)
		if caller.Entry != nil {
			choices[i].narrow = func() {
				m.narrowed = true
				call := listing.CallSite{Image: caller.Image, Start: caller.Addr, End: caller.Addr + 1}
				m.open = append(m.open, &visit{entry: whole, route: m.routeThrough(nil, caller.Entry, call, whole)})
			}
		}
	}
	m.offer("Callers of "+m.entryName(whole), m.headings(m.Value.Title(), true)+"  Call", choices)
}

// followCall goes where instruction i leads, or asks if that is several places.
func (m *model) followCall(l *visit, i int) {
	f := l.doc.Function
	destinations := f.Destinations(i)
	choices := make([]choice, len(destinations))
	for n, d := range destinations {
		figures := m.figures(d.Costs, func(costs profile.Costs, event int) float64 { return m.shareOfCall(destinations, costs, event) })
		choices[n] = choice{figures: figures, name: m.destinationName(d)}
		if d.Entry != nil {
			choices[n].binary = spell.Path(d.Entry.Image.Name, m.FullPaths)
			choices[n].take = func() { m.enterCallee(l, &f.Insts[i], d) }
		}
	}
	switch {
	case len(choices) == 1 && choices[0].take != nil:
		choices[0].take()
	case len(choices) > 0:
		m.offer("What ran under "+strings.Join(strings.Fields(string(m.asm().Append(nil, f, i))), " "), m.headings(m.Value.Title(), true)+"  Function", choices)
	case f.Insts[i].Flow == disasm.Jump:
		m.message = "Where this leads is not known from the code."
	case m.hasChains:
		m.message = "No sample was taken under this call, and where it leads is not known from the code."
	default:
		m.message = "Where this leads is not known from the code; record with -g to see what ran under it."
	}
}

func (m *model) shareOfCall(destinations []listing.Destination, costs profile.Costs, event int) float64 {
	var whole profile.Cost
	for _, d := range destinations {
		whole.Add(d.Costs.At(event))
	}
	return m.Measure.Of(costs.At(event), whole)
}

func (m *model) destinationName(d listing.Destination) string {
	if d.Entry == nil {
		return "[" + strings.Trim(spell.Path(d.Binary.Path, false), "[]") + "]"
	}
	return m.entryName(d.Entry)
}

// enterCallee lands on the hottest instruction of a function that was called, and where a jump leads.
func (m *model) enterCallee(from *visit, in *disasm.Inst, d listing.Destination) {
	callee := m.catalog.EntryAt(d.Entry.Image, d.Entry.Symbol.Addr) // not that of a narrowed catalog
	next := &visit{entry: callee, landing: d.Addr, landed: true}
	if in.Flow == disasm.Call {
		next.landed = callee.Costs.Samples()+callee.Total.Samples() == 0
		if m.hasChains {
			next.route = m.routeThrough(from.route, from.entry, listing.CallSite{Image: from.entry.Image, Start: in.Addr, End: in.End()}, callee)
		}
	}
	m.open = append(m.open, next)
}

// showHosts offers the functions that one was inlined into.
func (m *model) showHosts(f *listing.InlinedFunction) {
	choices := make([]choice, len(f.Hosts))
	for i, host := range f.Hosts {
		choices[i] = choice{
			figures: m.figures(host.Costs, func(costs profile.Costs, event int) float64 {
				return m.catalog.Percent(m.Measure, costs, f.Costs, event)
			}),
			name: m.entryName(host.Entry), binary: spell.Path(host.Image.Name, m.FullPaths),
			take: func() { m.open = []*visit{{entry: host.Entry, inlined: f}} },
		}
	}
	m.offer("Copies of "+m.names.Of(f.Name), m.headings(m.Value.Title(), true)+"  Inlined in", choices)
}

func (m *model) showMispredictions() {
	if !m.needBranches() {
		return
	}
	const columns = "%13v %10v %7v"
	var choices []choice
	for _, b := range m.catalog.Mispredicted() {
		rate := fmt.Sprintf("%.1f%%", b.MispredictedPercent())
		choices = append(choices, m.placeChoice(fmt.Sprintf(columns, b.Mispredicted, b.Taken, rate), b.Location))
	}
	if choices == nil {
		m.message = "No recorded branch was mispredicted."
		return
	}
	m.offer("Branches by mispredictions", fmt.Sprintf(columns+"  Branch", "Mispredicted", "Taken", "Rate"), choices)
}

func (m *model) showFindings() {
	const kindWidth = 26
	if !m.explained {
		m.message = "The profile is still being examined."
		return
	}
	var choices []choice
	for _, f := range m.catalog.Findings() {
		percent := m.theme.heatOf(f.Percent).on(fmt.Sprintf("%8.2f", f.Percent))
		brief := *f
		brief.Function = m.names.Of(f.Function)
		c := choice{figures: percent + "  " + fit(spell.FindingKind(f), kindWidth), name: spell.FindingPlace(&brief, m.FullPaths), about: []string{f.Text, f.Advice}}
		if e := m.catalog.EntryAt(f.Origin.Image, f.Origin.Addr); e != nil {
			c.take = func() { m.enter(e, f.Origin.Addr) }
		}
		choices = append(choices, c)
	}
	if choices == nil {
		m.message = "No cause of slowness was found in the hot code."
		return
	}
	m.offer("Why it is slow", " Percent  "+fit("Cause", kindWidth)+"  Where", choices)
}
