package findings

// pageFault finds time that the kernel spends giving memory to a line that touches it.
type pageFault struct{}

func (pageFault) kind() Kind { return "page-fault" }

func (pageFault) find(s *search) {
	var faults charges
	for _, n := range s.samplesWhere(func(sample *Sample) bool { return s.Faults || inFault(sample) }) {
		sample := &s.Samples[n]
		at := Place{Function: sample.Function}
		if user := userFrame(&sample.Stack); user != nil {
			at = user.Place
		}
		faults.add(charge{at: at}, n)
	}
	faults.report(s, func(string) (text, advice string) {
		return "This touches pages that are not mapped yet, and the kernel has to find and clear or fill each one.",
			"Reuse the memory in place of getting it afresh, or map it with huge pages or MAP_POPULATE."
	})
}

// inFault reports whether a fault is what took a sample's thread into the kernel.
func inFault(sample *Sample) bool {
	if !sample.Function.Kernel {
		return false
	}
	entry := outermost(&sample.Stack, handlesFault, handlesSystemCall)
	return entry != nil && roleOf(entry.Function) == handlesFault
}

func isFaultHandler(name string) bool {
	return hasAnyPrefix(name, "asm_exc_page_fault", "exc_page_fault", "page_fault", "do_page_fault", "do_user_addr_fault",
		"el0_da", "do_mem_abort", "handle_mm_fault", "__handle_mm_fault", "do_anonymous_page")
}
