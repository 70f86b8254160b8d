package profile

import (
	"cmp"
	"slices"

	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/resolve"
)

// Miss is samples in one binary that cannot be shown, for one reason. With no samples, only other addresses were
// there, such as those of callers.
type Miss struct {
	Image  string
	Reason string // the cause and the remedy
	Costs  Costs
	// Functions holds those of the samples whose function is known though its code is not, hottest first.
	Functions []MissedFunction
}

// MissedFunction is a function that has no code to show.
type MissedFunction struct {
	Name  string
	Costs Costs
}

// Misses sums what a query could not show. The zero value is empty.
type Misses struct {
	// ByImage names a group as a listing names its functions' image, which for a module is not the recorded path.
	ByImage bool

	groups map[missKey]*Miss
	last   *resolve.Binary
	recent *Miss // that of the last binary
}

type missKey struct{ image, reason string }

// Unnamed counts samples that are in none of a binary's functions. With none, it takes note of a caller or a branch
// there, if a remedy would name it: broken call chains are full of addresses that lead nowhere.
func (m *Misses) Unnamed(b *resolve.Binary, event int, cost Cost) {
	if cost.Samples == 0 && (b.Err == nil || b.Kind == input.Unmapped) {
		return
	}
	if b != m.last {
		name := b.Path
		if m.ByImage && b.Image != nil {
			name = b.Image.Name
		}
		m.last = b
		m.recent = m.group(name, b.WhyUnnamed())
	}
	m.recent.Costs.AddAt(event, cost)
}

// Withheld counts the samples of a function whose code cannot be shown.
func (m *Misses) Withheld(image string, reason error, f MissedFunction) {
	miss := m.group(image, reason.Error())
	miss.Costs.Add(f.Costs)
	miss.Functions = append(miss.Functions, f)
}

func (m *Misses) group(image, reason string) *Miss {
	key := missKey{image, reason}
	if m.groups == nil {
		m.groups = map[missKey]*Miss{}
	}
	if m.groups[key] == nil {
		m.groups[key] = &Miss{Image: image, Reason: reason}
	}
	return m.groups[key]
}

// Sorted returns the groups, the largest first.
func (m *Misses) Sorted() []Miss {
	misses := make([]Miss, 0, len(m.groups))
	for _, miss := range m.groups {
		slices.SortStableFunc(miss.Functions, func(a, b MissedFunction) int { return a.Costs.Hotter(b.Costs) })
		misses = append(misses, Miss{miss.Image, miss.Reason, slices.Clone(miss.Costs), slices.Clone(miss.Functions)})
	}
	slices.SortFunc(misses, func(a, b Miss) int {
		return cmp.Or(cmp.Compare(b.Costs.Samples(), a.Costs.Samples()), cmp.Compare(a.Image, b.Image), cmp.Compare(a.Reason, b.Reason))
	})
	return misses
}
