package input

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hotasm/hotasm/perfdata"
)

// Filter selects samples. A sample must pass each part that is not empty.
type Filter struct {
	CPUs, PIDs, TIDs IDs
	Comms            []string
	Times            []TimeRange
	// Events holds names as perf prints them. The modifiers and the PMU may be left out.
	Events []string
}

// IDs is a set of numbers of CPUs, processes or threads.
type IDs []IDRange

// IDRange includes both its ends.
type IDRange struct{ First, Last int32 }

// ParseIDs reads a list such as 0,2-5.
func ParseIDs(list string) (IDs, error) {
	var ids IDs
	for _, item := range ParseNames(list) {
		first, last, isRange := strings.Cut(item, "-")
		if !isRange {
			last = first
		}
		a, errFirst := strconv.ParseUint(first, 10, 31)
		b, errLast := strconv.ParseUint(last, 10, 31)
		if errFirst != nil || errLast != nil || a > b {
			return nil, fmt.Errorf("%q is not a number or a range; write a list such as 0,2-5", item)
		}
		ids = append(ids, IDRange{int32(a), int32(b)})
	}
	return ids, nil
}

// ParseNames reads a list with commas, such as of commands.
func ParseNames(list string) []string { return Split(list, func(r rune) bool { return r == ',' }) }

// ParseEvents reads a list of events, in which a comma between the slashes of cpu/event=0x3c,umask=1/ is part of
// a name.
func ParseEvents(list string) []string {
	inTerms := false
	return Split(list, func(r rune) bool {
		inTerms = inTerms != (r == '/')
		return r == ',' && !inTerms
	})
}

// Split parts a list where ends, which it calls for each rune in turn, says so. It drops blank items.
func Split(list string, ends func(rune) bool) (items []string) {
	start := 0
	add := func(end int) {
		if item := strings.TrimSpace(list[start:end]); item != "" {
			items = append(items, item)
		}
		start = end + 1
	}
	for i, r := range list {
		if ends(r) {
			add(i)
		}
	}
	add(len(list))
	return items
}

func (ids IDs) admits(id int32) bool {
	for _, r := range ids {
		if r.First <= id && id <= r.Last {
			return true
		}
	}
	return len(ids) == 0
}

// Fields returns those of a sample that the filter selects by.
func (f *Filter) Fields() (fields perfdata.Fields) {
	if len(f.Times) > 0 {
		fields |= perfdata.FieldTime
	}
	if len(f.CPUs) > 0 {
		fields |= perfdata.FieldCPU
	}
	if len(f.PIDs)+len(f.TIDs) > 0 {
		fields |= perfdata.FieldTID
	}
	return fields
}

// Sieve is a filter that has been fitted to a recording.
type Sieve struct {
	filter Filter
	events []bool
	times  []Interval
}

// Fit returns nil for a filter that keeps everything. It calls extent, for the times of the first sample and the
// last, only if a range of time is a share of them.
func (f Filter) Fit(d *Description, extent func() (Interval, error)) (*Sieve, error) {
	if len(f.CPUs)+len(f.PIDs)+len(f.TIDs)+len(f.Comms)+len(f.Times)+len(f.Events) == 0 {
		return nil, nil
	}
	if err := d.Require(f.Fields()); err != nil {
		return nil, err
	}
	times, err := intervals(f.Times, extent)
	if err != nil {
		return nil, err
	}
	events, err := d.Select(f.Events)
	if err != nil {
		return nil, err
	}
	return &Sieve{f, events, times}, nil
}

// KeepsTask reports whether a thread passes the parts for processes, threads and commands.
func (f *Filter) KeepsTask(pid, tid int32, comm string) bool {
	return f.PIDs.admits(pid) && f.TIDs.admits(tid) && (len(f.Comms) == 0 || slices.Contains(f.Comms, comm))
}

// Keeps reports whether a sample passes.
func (f *Sieve) Keeps(s *Sample) bool {
	return f.events[s.Event] && f.filter.CPUs.admits(s.CPU) && f.filter.KeepsTask(s.PID, s.TID, s.Comm()) &&
		(len(f.times) == 0 || slices.ContainsFunc(f.times, func(i Interval) bool { return i.First <= s.Time && s.Time <= i.Last }))
}
