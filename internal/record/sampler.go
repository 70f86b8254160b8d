package record

import (
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/hotasm/hotasm/perfdata"
)

// sampler is the kernel's side of a recording: each event opened for each thread on each CPU.
type sampler struct {
	open   opener
	cpus   []int
	units  map[int]uint64
	rings  []*ring // by position in cpus
	events []*perfdata.Event
	fds    []int
}

// prepare settles the events and maps the buffers.
func (s *sampler) prepare(opts *Options) error {
	const online = "/sys/devices/system/cpu/online"
	if s.cpus, s.units = parseCPUs(setting(online)), coreUnits(); len(s.cpus) == 0 {
		return fmt.Errorf("cannot read %s; mount sysfs on /sys", online)
	}
	add := func(e Event) error {
		attr, err := s.open.negotiate(e, opts, len(s.events) == 0, s.cpus, s.units)
		if err == nil {
			s.events = append(s.events, &perfdata.Event{Name: e.label(&attr), Attr: attr})
		}
		return err
	}
	for _, e := range opts.Events {
		if err := add(e); err != nil {
			return err
		}
	}
	if len(s.events) == 0 {
		cycles, _ := ParseEvent("cycles")
		clock, _ := ParseEvent("cpu-clock")
		if add(cycles) != nil {
			if err := add(clock); err != nil {
				return err
			}
		}
	}
	for _, cpu := range s.cpus {
		r, err := s.open.openRing(cpu, opts.ringSize)
		if err != nil {
			return err
		}
		s.rings = append(s.rings, r)
	}
	return nil
}

// follow opens the events, disabled, for a thread and for all that it goes on to start.
func (s *sampler) follow(tid int) error {
	for _, event := range s.events {
		for i, cpu := range s.cpus {
			fd, err := s.open.openOn(event.Attr, tid, cpu, s.units)
			if err != nil {
				return err
			}
			s.fds = append(s.fds, fd)
			id, err := eventID(fd)
			if err := errors.Join(err, unix.IoctlSetInt(fd, unix.PERF_EVENT_IOC_SET_OUTPUT, s.rings[i].fd)); err != nil {
				return err
			}
			event.IDs = append(event.IDs, id)
		}
	}
	return nil
}

// attach follows every thread of running processes. A thread that starts meanwhile may or may not inherit the
// events, and following it too would count it twice, so it starts over until the threads hold still.
func (s *sampler) attach(pids []int) (steady bool, err error) {
	const attempts = 10
	for range attempts {
		s.unfollow()
		before := threadsOf(pids...)
		for _, tid := range before {
			switch err := s.follow(tid); {
			case errors.Is(err, unix.EACCES): // the same events were allowed for our own thread
				return false, fmt.Errorf("thread %d: %w: run as the user who owns it, or with CAP_PERFMON", tid, err)
			case err != nil && !errors.Is(err, unix.ESRCH):
				return false, fmt.Errorf("thread %d: %w", tid, refusal(err, setting(paranoidFile)))
			}
		}
		isNew := func(tid int) bool { _, found := slices.BinarySearch(before, tid); return !found }
		if steady = !slices.ContainsFunc(threadsOf(pids...), isNew); steady {
			break
		}
	}
	return steady, s.each(unix.PERF_EVENT_IOC_ENABLE)
}

// each applies a request to every event, and so to the copies that threads have inherited.
func (s *sampler) each(request uint) error {
	for _, fd := range s.fds {
		if err := unix.IoctlSetInt(fd, request, 0); err != nil {
			return fmt.Errorf("switching an event: %w", err)
		}
	}
	return nil
}

func (s *sampler) lost() (count uint64) {
	for _, fd := range s.fds {
		count += lostBy(fd)
	}
	return count
}

func (s *sampler) unfollow() {
	for _, fd := range s.fds {
		unix.Close(fd)
	}
	s.fds = nil
	for _, event := range s.events {
		event.IDs = nil
	}
}

func (s *sampler) close() {
	s.unfollow()
	for _, r := range s.rings {
		r.close()
	}
}
