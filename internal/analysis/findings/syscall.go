package findings

import (
	"cmp"
	"strings"

	"github.com/hotasm/hotasm/disasm"
)

// findSystemCall finds time in the kernel that a line asked for.
func findSystemCall(s *search) {
	const advice = "Make fewer calls that each do more, as by buffering."
	// Without the kernel's names it goes by the instruction that entered the kernel, so that must be read.
	unnamed := s.samplesWhere(func(sample *Sample) bool { return sample.Function.Kernel && sample.Function.Name == "" })
	for at, samples := range split(s, unnamed, userPlace) {
		if s.matters(samples, minClaimShare) {
			s.body(at.Function)
		}
	}
	samples := s.samplesWhere(s.inSystemCall)
	if len(samples) == 0 {
		return
	}
	for call, inside := range split(s, samples, systemCallOf) {
		c := claim{samples: inside, confidence: Certain, text: "The time is in the kernel, for a system call.", advice: advice}
		if call.name != "" {
			c.text = "The time is in the kernel, for a system call, " + call.name + "."
		}
		s.chargeTo(call.entry, c)
	}
	const text = "The time is in the kernel for system calls, and no one line is known to account for it."
	s.reportRest(heaviest(s, samples, functionOf), claim{samples: samples, text: text, advice: advice})
}

// systemCall is what a stack shows of one: its name, and the place that entered the kernel.
type systemCall struct {
	name  string
	entry Point
}

func systemCallOf(sample *Sample) systemCall {
	user := userFrame(&sample.Stack)
	call := systemCall{entry: placeOf(user)}
	for frame := &sample.Stack; frame != user; frame = frame.Caller {
		call.name = cmp.Or(systemCallName(frame.Function.Name), call.name)
	}
	return call
}

// inSystemCall goes by the kernel's names or, since those may be unknown, by the instruction that entered it.
func (s *search) inSystemCall(sample *Sample) bool {
	if sample.Function.Kernel && outermost(&sample.Stack, handlesSystemCall) != nil {
		return true
	}
	at := userPlace(sample)
	b := s.bodies[at.Function]
	if b == nil || b.Code == nil { // it is too cold to have been read
		return false
	}
	i, ok := b.Index(at.Addr)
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
