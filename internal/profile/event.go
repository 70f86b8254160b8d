package profile

import "github.com/hotasm/hotasm/internal/input"

// EventSum is one thing that was counted, with its sums.
type EventSum struct {
	input.Event
	Total Cost
	Exact uint64 // how many of the samples the hardware vouches for
}

// Add adds a count to the event's sums.
func (e *EventSum) Add(count *Count) {
	e.Total.Add(count.Cost)
	if count.Exact {
		e.Exact += count.Samples
	}
}

// Timer reports whether the event is a clock, whose samples land one instruction late.
func (e *EventSum) Timer() bool { return e.Trigger == input.Timer }

// Precise reports whether the samples land on their cause. Even precise hardware takes a few that do not.
func (e *EventSum) Precise() bool {
	const tolerance = 20 // one sample in so many
	if e.Trigger == input.Hardware {
		return (e.Total.Samples-e.Exact)*tolerance <= e.Total.Samples
	}
	return !e.Timer()
}

// Grouping says which events are shown side by side.
type Grouping uint8

// The groupings.
const (
	AsRecorded Grouping = iota
	Together
	Apart
)

// Sets parts the events into those that stand side by side, leaving out any with no samples if skipEmpty is set.
func (g Grouping) Sets(events []EventSum, skipEmpty bool) (sets [][]int) {
	for i, e := range events {
		if skipEmpty && e.Total.Samples == 0 {
			continue
		}
		last := len(sets) - 1
		if last >= 0 && (g == Together || g == AsRecorded && e.Group.Name != "" && e.Group == events[sets[last][0]].Group) {
			sets[last] = append(sets[last], i)
		} else {
			sets = append(sets, []int{i})
		}
	}
	return sets
}
