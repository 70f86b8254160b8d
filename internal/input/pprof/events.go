package pprof

import (
	"slices"
	"strings"

	pprof "github.com/google/pprof/profile"

	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/perfdata"
)

// valueIndexes places an event's figures among the values of a sample. count is -1 if the profile has none.
type valueIndexes struct{ count, period int }

func (at valueIndexes) of(s *pprof.Sample) (count, period uint64) {
	period = uint64(s.Value[at.period])
	if at.count >= 0 {
		count = uint64(s.Value[at.count])
	}
	return max(count, min(period, 1)), period
}

// eventsOf makes an event of each sample type, or of each pair such as samples and cpu, alloc_objects and alloc_space,
// or contentions and delay.
func eventsOf(p *pprof.Profile) (events []input.Event, values []valueIndexes) {
	chains := slices.ContainsFunc(p.Sample, func(s *pprof.Sample) bool { return len(s.Location) > 1 })
	var fields perfdata.Fields
	if slices.ContainsFunc(p.Sample, func(s *pprof.Sample) bool { return len(s.NumLabel["pid"])+len(s.NumLabel["tid"]) > 0 }) {
		fields = perfdata.FieldTID
	}
	for i := 0; i < len(p.SampleType); i++ {
		at := valueIndexes{count: -1, period: i}
		if p.SampleType[i].Unit == "count" {
			at.count = i
		}
		if i+1 < len(p.SampleType) && countsNext(p.SampleType[i]) {
			i++
			at.period = i
		}
		t := p.SampleType[i]
		event := input.Event{Name: t.Type, Unit: t.Unit, Trigger: triggerOf(p, t), Fields: fields, Chains: chains, Summed: true}
		if at.count < 0 && event.Name == "cpu" && repeats(p, i, values) {
			continue // our export repeats its clock under Go's name
		}
		events = append(events, event)
		values = append(values, at)
	}
	return events, values
}

// repeats reports whether the values at an index are the periods of an earlier event.
func repeats(p *pprof.Profile, index int, earlier []valueIndexes) bool {
	return slices.ContainsFunc(earlier, func(at valueIndexes) bool {
		return !slices.ContainsFunc(p.Sample, func(s *pprof.Sample) bool { return s.Value[index] != s.Value[at.period] })
	})
}

func countsNext(t *pprof.ValueType) bool {
	return strings.HasSuffix(t.Type, "samples") || strings.HasSuffix(t.Type, "objects") || t.Type == "contentions"
}

// triggerOf knows the period types of the profiles that a runtime keeps of its own calls.
func triggerOf(p *pprof.Profile, t *pprof.ValueType) input.Trigger {
	switch {
	case p.PeriodType != nil && slices.Contains([]string{"space", "contentions", "delay", "goroutine", "threadcreate"}, p.PeriodType.Type), t.Unit == "bytes":
		return input.Runtime
	case t.Unit == "nanoseconds":
		return input.Timer
	}
	return input.Hardware
}
