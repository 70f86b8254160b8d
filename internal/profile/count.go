// Package profile sums samples.
package profile

import (
	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/perfdata"
)

const golden = 0x9e3779b97f4a7c15

// Grouping says which events are shown side by side.
type Grouping uint8

// The groupings.
const (
	AsRecorded Grouping = iota
	Together
	Apart
)

// Tally sums samples.
type Tally struct{ Samples, Period uint64 }

// Add adds another sum.
func (t *Tally) Add(other Tally) {
	t.Samples += other.Samples
	t.Period += other.Period
}

// Counter sums samples that come in any order. C is the counter's own type.
type Counter[C any] interface {
	Add(*input.Sample)
	Merge(C)
}

// Count gives each sample to one of several counters, and returns them merged.
func Count[C Counter[C]](rec input.Recording, pass input.Pass, fields perfdata.Fields, newCounter func() C) (C, error) {
	var counters []C
	pass.Fields = fields
	err := rec.Scan(pass, func() func(*input.Sample) {
		counters = append(counters, newCounter())
		return counters[len(counters)-1].Add
	})
	if err != nil {
		return newCounter(), err
	}
	for _, counter := range counters[1:] {
		counters[0].Merge(counter)
	}
	return counters[0], nil
}
