package record

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/hotasm/hotasm/perfdata"
)

// sampler is the kernel's side of a recording: each event opened for each thread on each CPU.
type sampler struct {
	opts     *Options
	open     opener
	cpus     []int
	rings    []*ring // by position in cpus
	counters []*counter
	groups   []perfdata.Group
}

// counter is an event as the kernel has accepted it.
type counter struct {
	perfdata.Event
	cpus   []int    // nil for all
	member bool     // of the group of the counter before it
	cgroup *os.File // or nil
	apart  bool     // it only tracks
	fds    []int
}

func (c *counter) runsOn(cpu int) bool { return c.cpus == nil || slices.Contains(c.cpus, cpu) }

// prepare maps the buffers and settles the events.
func (s *sampler) prepare(result *Result) (err error) {
	const online = "/sys/devices/system/cpu/online"
	opts := s.opts
	s.cpus = parseCPUs(setting(online))
	if len(s.cpus) == 0 {
		return fmt.Errorf("cannot read %s; mount sysfs on /sys", online)
	}
	for _, cpu := range opts.CPUs {
		if !slices.Contains(s.cpus, cpu) {
			return fmt.Errorf("CPU %d is not among those online, %s", cpu, setting(online))
		}
	}
	s.rings, err = s.open.openRings(s.cpus, opts.ringSize(len(s.cpus)), opts.clock())
	if err != nil {
		return err
	}
	size := s.rings[0].size()
	if size < opts.RingSize {
		result.warn("each buffer has %d KiB, the most that kernel.perf_event_mlock_kb and ulimit -l allow", size>>10)
	}
	if opts.CallGraph.Method == Unwound && opts.CallGraph.Size == 0 {
		opts.CallGraph.Size = dumpFor(size)
	}
	for _, group := range opts.Events {
		if err := s.add(group, result); err != nil {
			return err
		}
	}
	if err := s.confine(); err != nil {
		return err
	}
	if !opts.tracksApart() {
		return nil
	}
	tracker := &counter{Event: perfdata.Event{Name: "dummy:u"}, apart: true}
	tracker.Attr, err = s.negotiate(opts.tracker(), s.cpus)
	s.counters = append(s.counters, tracker)
	return s.explain(err)
}

func (s *sampler) add(group Group, result *Result) error {
	if len(group) > 1 {
		s.groups = append(s.groups, perfdata.Group{Name: "{anon_group}", Leader: len(s.counters), Size: len(group)})
	}
	for i, e := range group {
		if !e.has("ukh") {
			e.modifiers += s.opts.Only
		}
		c, err := s.settle(e, i == 0)
		if e.isCycles() && isAbsent(err) && s.opts.Branches == 0 {
			c, err = s.settle(e.asTimer(), i == 0)
			result.FellBack = true
		}
		if err != nil {
			return fmt.Errorf("event %s: %w", e.name, s.explain(err))
		}
		s.counters = append(s.counters, c)
	}
	return nil
}

// settle finds the best form of an event that the kernel accepts. That includes the kernel's own code if allowed.
func (s *sampler) settle(e EventSpec, leads bool) (*counter, error) {
	c := &counter{member: !leads, cpus: e.cpus}
	if s.opts.CPUs != nil {
		c.cpus = slices.DeleteFunc(slices.Clone(s.opts.CPUs), func(cpu int) bool { return !c.runsOn(cpu) })
	}
	cpus := slices.DeleteFunc(slices.Clone(s.cpus), func(cpu int) bool { return !c.runsOn(cpu) })
	err := errors.New("none of the CPUs has its unit")
	for precise := e.maxPrecise; precise >= e.minPrecise && len(cpus) > 0; precise-- {
		a := s.opts.attr(e, leads)
		a.Flags |= perfdata.AttrFlags(precise) * perfdata.AttrPrecise1
		if len(s.counters) == 0 && !s.opts.tracksApart() {
			a.Flags |= s.opts.trackingFlags()
		}
		c.Attr, err = s.negotiate(a, cpus)
		if err == nil {
			c.Name = e.label(&c.Attr)
			return c, nil
		}
	}
	switch {
	case isDenied(err) && !e.has("ukh"):
		e.modifiers += "u"
		return s.settle(e, leads)
	case isDenied(err) && e.has("k") && !s.opts.systemWide():
		return nil, fmt.Errorf("%v: sampling the kernel needs root, CAP_PERFMON or sudo sysctl kernel.perf_event_paranoid=1", err) //nolint:errorlint // it is explained
	case errors.Is(err, unix.EINVAL) && e.has("S") && !s.opts.systemWide():
		return nil, errors.New("this kernel cannot sample a group by its leader in a thread's children, which needs Linux 6.12; use -a or -t")
	}
	return nil, err
}

// negotiate gives up what older kernels lack, until an event opens on every one of some CPUs.
func (s *sampler) negotiate(a perfdata.Attr, cpus []int) (perfdata.Attr, error) {
	var err error
	for _, concede := range []func(){
		func() {},
		func() { a.ReadFormat &^= perfdata.ReadLost }, // Linux 6.0
		func() { a.Flags &^= perfdata.AttrBuildID },   // Linux 5.12
		func() { a.Flags &^= perfdata.AttrKsymbol },   // Linux 5.1
		func() { a.Flags &^= perfdata.AttrExcludeGuest },
	} {
		concede()
		if err = s.probe(a, cpus); err == nil {
			break
		}
	}
	return a, err
}

func (s *sampler) probe(a perfdata.Attr, cpus []int) error {
	at := place{tid: ownThread, leader: noLeader}
	if s.opts.systemWide() {
		at.tid = anyThread
	}
	a.Flags |= perfdata.AttrDisabled
	for _, cpu := range cpus {
		at.cpu = cpu
		fd, err := s.open(&a, at)
		if err != nil {
			return err
		}
		unix.Close(fd)
	}
	return nil
}

// explain words an error of perf_event_open.
func (s *sampler) explain(err error) error {
	switch {
	case isDenied(err) && s.opts.systemWide():
		return fmt.Errorf("%w: recording whole CPUs needs root, CAP_PERFMON or sudo sysctl kernel.perf_event_paranoid=0", err)
	case isAbsent(err) && s.opts.Cgroups != nil && s.opts.Branches == 0:
		return fmt.Errorf("%w: the machine lacks the event, or the control group lacks the perf_event controller", err)
	case isAbsent(err) && s.opts.Branches != 0:
		return fmt.Errorf("this machine cannot sample it with branch stacks (%w); they need a hardware event, and a processor with LBR, BRS or BRBE", err)
	}
	return refusal(err, setting(paranoidFile))
}

// confine gives the events their control groups: the same to all, or as in perf one to each in turn.
func (s *sampler) confine() (err error) {
	names := s.opts.Cgroups
	if len(names) > 1 && len(names) != len(s.counters) {
		return fmt.Errorf("the control groups %s go with as many events; give one for all, or repeat the event", strings.Join(names, ","))
	}
	for i, c := range s.counters {
		if len(names) == 0 || names[i%len(names)] == "" {
			continue
		}
		c.cgroup, err = openCgroup(names[i%len(names)])
		if err != nil {
			return err
		}
	}
	return nil
}

// follow opens the events, disabled, for a thread and for all that it goes on to start. A thread that is not
// sampled is only tracked.
func (s *sampler) follow(tid int, sampled bool) error {
	for i, cpu := range s.cpus {
		leader := noLeader
		for _, c := range s.counters {
			if !c.member {
				leader = noLeader
			}
			if !c.runsOn(cpu) || !sampled && !c.apart {
				continue
			}
			fd, err := s.open(&c.Attr, place{tid: tid, cpu: cpu, leader: leader, cgroup: c.cgroup})
			if err != nil {
				return err
			}
			if !c.member {
				leader = fd
			}
			c.fds = append(c.fds, fd)
			id, err := s.rings[i].take(fd)
			if err != nil {
				return err
			}
			c.IDs = append(c.IDs, id)
		}
	}
	return nil
}

// turn applies a request to the groups that sample, or to the event that only tracks, and so to the copies that
// threads have inherited.
func (s *sampler) turn(request uint, apart bool) error {
	for _, c := range s.counters {
		if c.apart != apart || c.member {
			continue
		}
		for _, fd := range c.fds {
			if err := unix.IoctlSetInt(fd, request, 0); err != nil {
				return fmt.Errorf("switching an event: %w", err)
			}
		}
	}
	return nil
}

func (s *sampler) track() error   { return s.turn(unix.PERF_EVENT_IOC_ENABLE, true) }
func (s *sampler) enable() error  { return s.turn(unix.PERF_EVENT_IOC_ENABLE, false) }
func (s *sampler) disable() error { return s.turn(unix.PERF_EVENT_IOC_DISABLE, false) }

// header describes the events as the kernel has them.
func (s *sampler) header() *perfdata.Header {
	h := &perfdata.Header{BigEndian: isBigEndian, Groups: s.groups}
	for _, c := range s.counters {
		h.Events = append(h.Events, &perfdata.Event{Name: c.Name, Attr: c.Attr, IDs: c.IDs})
	}
	return h
}

func (s *sampler) lost() (count uint64) {
	for _, c := range s.counters {
		if c.Attr.ReadFormat != perfdata.ReadLost {
			continue
		}
		for _, fd := range c.fds {
			count += lostBy(fd)
		}
	}
	return count
}

func (s *sampler) unfollow() {
	for _, c := range s.counters {
		for _, fd := range c.fds {
			unix.Close(fd)
		}
		c.fds, c.IDs = nil, nil
	}
}

func (s *sampler) close() {
	s.unfollow()
	for _, c := range s.counters {
		c.cgroup.Close()
	}
	closeRings(s.rings)
}
