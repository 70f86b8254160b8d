package perf

import (
	"math"
	"sort"
)

// position places a record in the recording: the number of its stream, then its offset among that one's records.
type position uint64

const streamShift = 48

func (p position) stream() int { return int(p >> streamShift) }

// moment orders records: by time, and at equal times by position. In a recording without times, the position
// stands for the time too.
type moment struct {
	time uint64
	at   position
}

func (m moment) before(other moment) bool {
	return m.time < other.time || m.time == other.time && m.at < other.at
}

// A history holds the states that numbered things, such as threads, have been in.
type history[State any] struct {
	of      map[int32][]version[State]
	changes []change // those that made an earlier state obsolete, oldest first
}

type version[State any] struct {
	since moment
	state State
}

type change struct {
	id   int32
	time uint64
}

// A spell is a state with the times at which it began and ended.
type spell[State any] struct {
	state       State
	from, until uint64
}

// covers leaves out both ends, where the order depends on positions too.
func (s *spell[State]) covers(time uint64) bool { return s.from < time && time < s.until }

func (h *history[State]) latest(id int32) (state State) {
	if versions := h.of[id]; len(versions) > 0 {
		return versions[len(versions)-1].state
	}
	return state
}

// set must be called in the order of the moments.
func (h *history[State]) set(id int32, now moment, state State) {
	if h.of == nil {
		h.of = make(map[int32][]version[State])
	}
	versions := h.of[id]
	if len(versions) > 0 {
		h.changes = append(h.changes, change{id, now.time})
	}
	h.of[id] = append(versions, version[State]{now, state})
}

func (h *history[State]) at(id int32, when moment) spell[State] {
	versions := h.of[id]
	next := sort.Search(len(versions), func(i int) bool { return when.before(versions[i].since) })
	s := spell[State]{until: math.MaxUint64}
	if next > 0 {
		s.state, s.from = versions[next-1].state, versions[next-1].since.time
	}
	if next < len(versions) {
		s.until = versions[next].since.time
	}
	return s
}

// forget drops the states that ended before a time, so that an endless pipe needs bounded memory. The oldest
// state that is left stands in for them.
func (h *history[State]) forget(before uint64) {
	for ; len(h.changes) > 0 && h.changes[0].time < before; h.changes = h.changes[1:] {
		id := h.changes[0].id
		versions := h.of[id]
		versions[0], versions[1].since = version[State]{}, versions[0].since
		versions = versions[1:]
		if len(versions) == 1 {
			versions = []version[State]{versions[0]}
		}
		h.of[id] = versions
	}
}
