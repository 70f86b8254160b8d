package unwind

import (
	"bytes"

	"github.com/hotasm/hotasm/disasm"
)

// pythonTrampoline is what Python 3.12 and 3.13 copy for each function under -X perf, on x86-64:
// sub $8,%rsp; call *%rcx; add $8,%rsp; ret.
const pythonTrampoline = "\x48\x83\xec\x08\xff\xd1\x48\x83\xc4\x08\xc3"

// PythonTrampoline returns the rule for an address in one, given a function that reads code. It keeps no frame
// pointer, and Python holds back the jitdump that has its rules until megabytes have gathered.
func PythonTrampoline(arch disasm.Arch, addr disasm.Addr, read func(disasm.Addr, []byte)) (Rule, bool) {
	const last = len(pythonTrampoline) - 1
	if arch != disasm.AMD64 {
		return Rule{}, false
	}
	around := make([]byte, 2*last+1)
	read(addr-disasm.Addr(last), around)
	start := bytes.Index(around, []byte(pythonTrampoline))
	if start < 0 {
		return Rule{}, false
	}
	a := abiOf(arch)
	r := a.leaf()
	r.trust = likely // the memory may have held other code when it was sampled
	if start != 0 && start != last {
		r.cfa = is(a.sp, 2*a.word)
	}
	return r, true
}
