package unwind

import "github.com/hotasm/hotasm/internal/intern"

// Unwinder finds call chains. It remembers what it learns of each place, so it allocates only for new ones. It is
// for one goroutine.
type Unwinder[P Place] struct {
	knowledge
	process     Process[P]
	interrupted intern.Table[P, *site]
	calls       intern.Table[P, *site]
	// recent is in front of calls, by a hash of the address in the process.
	recent [1 << recentBits]struct {
		place P
		*site
	}
	thread thread
	frames []Frame[P]
}

const recentBits = 12

// New returns an unwinder. What process answers may change between chains, but not the code of a place.
func New[P Place](process Process[P], functions *Functions) *Unwinder[P] {
	k := knowledge{rules: map[Rule]*Rule{}, functions: functions}
	return &Unwinder[P]{knowledge: k, process: process}
}

// locate returns the frame that has an address, and its site, which is nil if the address is not mapped.
func (u *Unwinder[P]) locate(addr uint64, role Role) (Frame[P], *site) {
	frame := Frame[P]{Addr: addr, Role: role}
	within := frame.within()
	place, mapped := u.process.Place(within)
	frame.Place = place
	switch {
	case !mapped:
		return frame, nil
	case role != Return:
		return frame, u.siteAt(place, true)
	}
	recent := &u.recent[within*0x9e3779b97f4a7c15>>(64-recentBits)]
	if recent.place != place || recent.site == nil {
		recent.place, recent.site = place, u.siteAt(place, false)
	}
	if r := recent.rule; r != nil && r.signal && !r.injected {
		// A signal handler returns to the start of its trampoline, which has made no call.
		if start, mapped := u.process.Place(addr); mapped {
			frame.Place, frame.Role = start, Entry
		}
	}
	return frame, recent.site
}

func (u *Unwinder[P]) siteAt(place P, interrupted bool) *site {
	table := &u.calls
	if interrupted {
		table = &u.interrupted
	}
	s := table.At(place.Hash(0), place)
	if *s == nil {
		code, addr := u.process.Code(place)
		*s = u.newSite(code, addr, interrupted)
	}
	return *s
}
