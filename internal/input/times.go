package input

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// TimeRange is a part of a recording, as [ParseTimes] reads it.
type TimeRange struct {
	Interval
	relative bool
	from, to float64 // shares of the time from the first sample to the last
}

// Interval includes both its ends, which are in nanoseconds.
type Interval struct{ First, Last uint64 }

// ParseTimes reads the value of perf's --time: ranges of seconds with spaces between them, either end of which may
// be left out (1.5,2 3,), or shares with commas between them (10%/2 is the second tenth; 0%-10%; 10%).
func ParseTimes(list string) ([]TimeRange, error) {
	items, parse := strings.Fields(list), parseSeconds
	if strings.Contains(list, "%") {
		items, parse = ParseNames(list), parseShare
	}
	var ranges []TimeRange
	for _, item := range items {
		r, ok := parse(item)
		if !ok {
			return nil, fmt.Errorf("%q is not a range of time; write START,STOP in seconds, or 10%%/2, or 0%%-10%%", item)
		}
		ranges = append(ranges, r)
	}
	return ranges, nil
}

func parseSeconds(s string) (TimeRange, bool) {
	start, stop, _ := strings.Cut(s, ",")
	first, okFirst := nanoseconds(start)
	last, okLast := nanoseconds(stop)
	if last == 0 {
		last = math.MaxUint64
	}
	return TimeRange{Interval: Interval{first, last}}, okFirst && okLast && first <= last
}

// nanoseconds avoids floating point, which has too few digits for the time since boot.
func nanoseconds(seconds string) (uint64, bool) {
	const digits = 9
	whole, fraction, _ := strings.Cut(seconds, ".")
	if len(fraction) > digits {
		return 0, false
	}
	n, err := strconv.ParseUint(whole+fraction+strings.Repeat("0", digits-len(fraction)), 10, 64)
	return n, err == nil
}

func parseShare(s string) (TimeRange, bool) {
	ok := true
	percent := func(s string) float64 {
		number, marked := strings.CutSuffix(s, "%")
		p, err := strconv.ParseFloat(number, 64)
		ok = ok && marked && err == nil
		return p
	}
	var from, to float64
	if size, index, isSlice := strings.Cut(s, "/"); isSlice {
		n, err := strconv.Atoi(index)
		ok = err == nil
		from, to = percent(size)*float64(n-1), percent(size)*float64(n)
	} else if start, stop, isRange := strings.Cut(s, "-"); isRange {
		from, to = percent(start), percent(stop)
	} else {
		to = percent(s)
	}
	return TimeRange{relative: true, from: from / 100, to: to / 100}, ok && 0 <= from && from < to && to <= 100
}

// intervals fits ranges to a recording.
func intervals(ranges []TimeRange, extent func() (Interval, error)) ([]Interval, error) {
	var fitted []Interval
	for _, r := range ranges {
		if r.relative {
			whole, err := extent()
			if err != nil {
				return nil, err
			}
			at := func(share float64) uint64 {
				return whole.First + uint64(math.Round(share*float64(whole.Last-whole.First)))
			}
			// A sample on the border of two shares belongs to the later.
			r.Interval = Interval{at(r.from), at(r.to) - 1}
			if r.to == 1 {
				r.Last = whole.Last
			}
		}
		fitted = append(fitted, r.Interval)
	}
	return fitted, nil
}
