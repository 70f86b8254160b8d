package findings

import (
	"cmp"
	"strings"

	"github.com/hotasm/hotasm/disasm"
)

// systemCall finds time in the kernel that a line asked for.
type systemCall struct{}

func (systemCall) kind() Kind { return "system-call" }

func (systemCall) find(s *search) {
	var calls charges
	for n := range s.Samples {
		sample := &s.Samples[n]
		if s.taken[n] {
			continue
		}
		user := userFrame(&sample.Stack)
		if !s.followsSystemCall(sample, user) && (!sample.Function.Kernel || outermost(&sample.Stack, handlesSystemCall) == nil) {
			continue
		}
		var name string
		for frame := &sample.Stack; frame != user; frame = frame.Caller {
			name = cmp.Or(systemCallName(frame.Function.Name), name)
		}
		key := charge{at: Place{Function: sample.Function}}
		if user != nil {
			key.at = user.Place
		}
		if user != nil && !s.isOwn(user.Place) {
			wrapper := plainName(user.Function.Name)
			if caller, ok := s.callerOf(user, func(callee string) bool { return callee != "" && strings.HasSuffix(wrapper, callee) }); ok {
				key = caller
			}
		}
		key.what = name
		calls.add(key, n)
	}
	calls.report(s, func(name string) (text, advice string) {
		if name != "" {
			name = ", " + name
		}
		return "The time is in the kernel, for a system call" + name + ".", "Make fewer calls that each do more, as by buffering."
	})
}

// followsSystemCall reports whether a frame is just after the instruction that enters the kernel. This needs none
// of the kernel's symbols.
func (s *search) followsSystemCall(sample *Sample, user *Stack) bool {
	if user == nil {
		return false
	}
	if b := s.bodies[user.Function]; !sample.Function.Kernel && !b.loaded {
		return false // too cold to be worth reading
	}
	b, i, ok := s.instruction(user.Place)
	return ok && (b.effects[i].Class == disasm.SystemCall || i > 0 && b.effects[i-1].Class == disasm.SystemCall)
}

func isSystemCallHandler(name string) bool {
	return systemCallName(name) != "" || hasAnyPrefix(name, "entry_SYSCALL", "do_syscall_64", "el0_svc", "system_call", "syscall_")
}

// systemCallName returns "write" for __x64_sys_write and the like, and otherwise "".
func systemCallName(handler string) string {
	_, name, _ := strings.Cut(handler, "_sys_")
	if !strings.HasPrefix(handler, "__") {
		return ""
	}
	return name
}
