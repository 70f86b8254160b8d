package annotate

import (
	"cmp"
	"slices"
)

// Miss is samples that are on no instruction, for one reason.
type Miss struct {
	Image  string
	Reason string // the cause and the remedy
	Costs  Costs
	// Functions holds those of the samples whose function is known though its code is not, hottest first.
	Functions []*Entry
}

// Misses returns the samples that cannot be shown, largest group first. Missing code comes to light when a
// function is built, so the list is complete only after that.
func (p *Profile) Misses() []Miss {
	p.mu.Lock()
	defer p.mu.Unlock()
	var misses []Miss
	for _, m := range p.misses {
		slices.SortFunc(m.Functions, byWeight)
		misses = append(misses, Miss{m.Image, m.Reason, slices.Clone(m.Costs), slices.Clone(m.Functions)})
	}
	slices.SortFunc(misses, func(a, b Miss) int {
		return cmp.Or(cmp.Compare(b.Costs.Samples(), a.Costs.Samples()), cmp.Compare(a.Image, b.Image), cmp.Compare(a.Reason, b.Reason))
	})
	return misses
}

// miss counts samples that have no function.
func (p *Profile) miss(image, reason string, costs Costs) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.missFor(image, reason).Costs.Add(costs)
}

// withhold counts the samples of a function that has no code, once however often it is asked for.
func (p *Profile) withhold(e *Entry, reason error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !e.withheld {
		e.withheld = true
		m := p.missFor(e.Image.Name, reason.Error())
		m.Costs.Add(e.Costs)
		m.Functions = append(m.Functions, e)
	}
}

func (p *Profile) missFor(image, reason string) *Miss {
	key := missKey{image, reason}
	if p.misses[key] == nil {
		p.misses[key] = &Miss{Image: image, Reason: reason}
	}
	return p.misses[key]
}

type missKey struct{ image, reason string }

// byWeight is the order of entries: hottest first, and otherwise the same in every run.
func byWeight(a, b *Entry) int {
	if order := hotter(a.weight(), b.weight()); order != 0 {
		return order
	}
	return cmp.Or(cmp.Compare(a.Image.Name, b.Image.Name), cmp.Compare(a.Symbol.Addr, b.Symbol.Addr), cmp.Compare(a.Symbol.Name, b.Symbol.Name))
}
