package findings

// findPageFault finds time that the kernel spends giving memory to a line that touches it.
func findPageFault(s *search) {
	const advice = "Reuse the memory in place of getting it afresh, or map it with huge pages or MAP_POPULATE."
	const cost = "pages that are not mapped yet, and the kernel has to find and clear or fill each one."
	samples := s.samplesWhere(func(sample *Sample) bool { return s.Faults || inFault(sample) })
	if len(samples) == 0 {
		return
	}
	for at, faults := range split(s, samples, userPlace) {
		s.chargeTo(at, claim{samples: faults, evidence: []Point{at}, confidence: Certain, text: "This touches " + cost, advice: advice})
	}
	s.reportRest(heaviest(s, samples, functionOf), claim{samples: samples, text: "The program touches " + cost, advice: advice})
}

// inFault reports whether a fault is what took a sample's thread into the kernel.
func inFault(sample *Sample) bool {
	if !sample.Function.Kernel {
		return false
	}
	entry := outermost(&sample.Stack, handlesFault|handlesSystemCall)
	return entry != nil && roleOf(entry.Function) == handlesFault
}

func isFaultHandler(name string) bool {
	return hasAnyPrefix(name, "asm_exc_page_fault", "exc_page_fault", "page_fault", "do_page_fault", "do_user_addr_fault",
		"el0_da", "do_mem_abort", "handle_mm_fault", "__handle_mm_fault", "do_anonymous_page")
}
