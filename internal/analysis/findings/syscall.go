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
	for _, n := range s.samplesWhere(s.inSystemCall) {
		sample := &s.Samples[n]
		user := userFrame(&sample.Stack)
		var name string
		for frame := &sample.Stack; frame != user; frame = frame.Caller {
			name = cmp.Or(systemCallName(frame.Function.Name), name)
		}
		key := charge{at: Place{Function: sample.Function}}
		if user != nil {
			key.at = user.Place
		}
		if user != nil && !s.Own(user.Place) {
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

// inSystemCall goes by the kernel's names or, since those may be unknown, by the instruction that entered it.
func (s *search) inSystemCall(sample *Sample) bool {
	if sample.Function.Kernel && outermost(&sample.Stack, handlesSystemCall) != nil {
		return true
	}
	user := userFrame(&sample.Stack)
	if user == nil {
		return false
	}
	// A function that is too cold to have been read is worth reading only for want of names.
	if b := s.bodies[user.Function]; (b == nil || !b.loaded) && (!sample.Function.Kernel || sample.Function.Name != "") {
		return false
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
