package record

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// Attaches reports whether running processes or threads are sampled.
func (o *Options) Attaches() bool { return o.PIDs != nil || o.TIDs != nil || o.UID != nil }

func (o *Options) systemWide() bool {
	return !o.Attaches() && (o.AllCPUs || o.CPUs != nil || o.Cgroups != nil)
}

// FollowsCommand reports whether the command is all that is sampled.
func (o *Options) FollowsCommand() bool { return !o.Attaches() && !o.systemWide() }

// target is what runs already and is to be sampled.
type target struct {
	roots   []int // processes, with all their descendants
	threads []int
	ends    []unix.PollFd // for the roots that the user named

	// processes are those that have events.
	processes []int
}

func findTarget(opts *Options) (*target, error) {
	t := &target{roots: opts.PIDs, threads: opts.TIDs}
	for _, pid := range opts.PIDs {
		fd, err := openProcess(pid)
		if err != nil {
			return t, err
		}
		t.ends = append(t.ends, unix.PollFd{Fd: int32(fd), Events: unix.POLLIN})
	}
	for _, tid := range opts.TIDs {
		if processOf(tid) == 0 {
			return t, fmt.Errorf("thread %d: %w", tid, unix.ESRCH)
		}
	}
	if opts.UID != nil {
		t.roots = slices.Concat(t.roots, readTree().ownedBy(*opts.UID))
		if len(t.roots) == 0 {
			return t, fmt.Errorf("user %d has no processes", *opts.UID)
		}
	}
	return t, nil
}

func (t *target) close() {
	for _, end := range t.ends {
		unix.Close(int(end.Fd))
	}
}

// hasEnded reports whether all the processes and threads that the user named have.
func (t *target) hasEnded() bool {
	ended, _ := unix.Poll(t.ends, 0)
	return len(t.ends)+len(t.threads) > 0 && max(ended, 0) == len(t.ends) && !slices.ContainsFunc(t.threads, isRunning)
}

// task is a thread to follow.
type task struct {
	pid, tid int
	sampled  bool // or else only tracked, as a sampled thread's sibling
}

func (t *target) tasks() []task {
	var tasks []task
	family := readTree().family(t.roots...)
	for _, pid := range family {
		for _, tid := range threadsOf(pid) {
			tasks = append(tasks, task{pid, tid, true})
		}
	}
	for _, tid := range t.threads {
		pid := processOf(tid)
		if slices.Contains(family, pid) {
			continue
		}
		family = append(family, pid)
		for _, sibling := range threadsOf(pid) {
			tasks = append(tasks, task{pid, sibling, slices.Contains(t.threads, sibling)})
		}
	}
	return tasks
}

// attach follows every thread. One that starts meanwhile may or may not inherit the events, and following it too
// would count it twice, so it starts over until the threads hold still.
func (t *target) attach(s *sampler, result *Result) error {
	const attempts = 10
	var steady bool
	var refused []int
	for attempt := 0; attempt < attempts && !steady; attempt++ {
		s.unfollow()
		t.processes, refused = nil, nil
		followed := map[int]bool{}
		for _, task := range t.tasks() {
			followed[task.tid] = true
			named := slices.Contains(s.opts.PIDs, task.pid) || slices.Contains(t.threads, task.tid)
			err := s.follow(task.tid, task.sampled)
			switch {
			case err == nil:
				t.processes = append(t.processes, task.pid)
			case errors.Is(err, unix.ESRCH):
			case isDenied(err) && named: // the same events were allowed for our own thread
				return fmt.Errorf("thread %d: %w: run as the user who owns it, or with CAP_PERFMON", task.tid, err)
			case isDenied(err):
				refused = append(refused, task.pid)
			default:
				return fmt.Errorf("thread %d: %w", task.tid, s.explain(err))
			}
		}
		steady = !slices.ContainsFunc(t.tasks(), func(task task) bool { return !followed[task.tid] })
	}
	t.processes, refused = slices.Compact(t.processes), slices.Compact(refused)
	switch {
	case len(t.processes) == 0 && len(refused) > 0:
		return fmt.Errorf("the processes %v are setuid or another user's; run as root", refused)
	case len(t.processes) == 0:
		return errors.New("the process has ended")
	case len(refused) > 0:
		result.warn("the processes %v are setuid or another user's, and are not sampled; run as root", refused)
	}
	if !steady {
		result.warn("threads kept starting during the attach, and a few may be missing")
	}
	return nil
}

// openCgroup opens a control group, named from the top of the hierarchy that has the perf_event controller.
func openCgroup(name string) (*os.File, error) {
	var top string
	for line := range strings.Lines(setting("/proc/self/mounts")) {
		var device, dir, kind, options string
		_, _ = fmt.Sscan(line, &device, &dir, &kind, &options) // a short line matches nothing
		if kind == "cgroup" && strings.Contains(options, "perf_event") || kind == "cgroup2" && top == "" {
			top = dir
		}
	}
	if top == "" {
		return nil, errors.New("no hierarchy of control groups is mounted")
	}
	dir, err := os.Open(filepath.Join(top, strings.TrimPrefix(name, top)))
	if err != nil {
		return nil, fmt.Errorf("control group %s: %w; a process's is in /proc/PID/cgroup", name, err)
	}
	return dir, nil
}
