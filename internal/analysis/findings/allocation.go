package findings

import (
	"slices"
	"strings"
)

// findAllocation finds time in allocators, which it knows by name.
func findAllocation(s *search) {
	const advice = "Allocate less often: reuse a buffer, reserve its size beforehand, or keep the value on the stack."
	entry := func(sample *Sample) *Stack { return outermost(&sample.Stack, allocates) }
	ownCaller := func(sample *Sample) Point { return placeOf(s.ownFrame(entry(sample).Caller)) }
	entered := func(sample *Sample) *Function { return entry(sample).Function }
	samples := s.samplesWhere(func(sample *Sample) bool { return entry(sample) != nil })
	if len(samples) == 0 {
		return
	}
	for own, under := range split(s, samples, ownCaller) {
		for reached, inside := range split(s, under, entered) {
			name := allocatorName(reached.Name)
			isLike := func(callee string) bool { return allocatorName(callee) != "" && frees(callee) == frees(name) }
			at, confidence := s.callerOf(reached, own, inside, isLike)
			s.chargeTo(at, claim{samples: inside, confidence: confidence, text: "The time is in " + name + " and what that calls.", advice: advice})
		}
	}
	const text = "The time is in the allocator, and no one line is known to account for it."
	s.reportRest(heaviest(s, samples, entered), claim{samples: samples, text: text, advice: advice})
}

// findCollection finds time in garbage collectors. Their own threads, which have no caller, are charged to the line
// that allocates most.
func findCollection(s *search) {
	entry := func(sample *Sample) *Stack { return outermost(&sample.Stack, collects) }
	samples := s.samplesWhere(func(sample *Sample) bool { return entry(sample) != nil })
	if len(samples) == 0 {
		return
	}
	at := Point{Function: heaviest(s, samples, func(sample *Sample) *Function { return entry(sample).Function })}
	c := claim{at: at, confidence: Certain, scope: "collector", label: "[garbage collector]"}
	c.text = "The time is in the garbage collector."
	c.advice = "Allocate less, keep fewer objects with pointers alive, or have the collector run less often."
	caller := heaviest(s, samples, func(sample *Sample) Point { return placeOf(s.ownFrame(entry(sample).Caller)) })
	line := s.allocatesMost()
	switch {
	case caller.Function != nil:
		c.at, c.label = caller, ""
	case line != nil:
		c.at, c.label = line.Origin, ""
		c.evidence, c.confidence = line.Evidence, Likely
		c.text = "The time is in the garbage collector, and this is the line that spends most on allocating."
	}
	s.add(c, c.at, samples)
}

// allocatesMost returns the largest finding so far that is on a line of the user's own, or nil.
func (s *search) allocatesMost() (most *group) {
	for _, g := range s.groups {
		if s.isFinding(g) && g.Line.Function != variousCallers && s.Own(g.Origin) && (most == nil || g.Weight > most.Weight) {
			most = g
		}
	}
	return most
}

var cAllocators = [...]string{
	"malloc", "calloc", "realloc", "reallocarray", "free", "memalign", "posix_memalign", "aligned_alloc",
	"malloc_consolidate", "sysmalloc", "unlink_chunk", "sdallocx", "mallocx",
}

// allocatorName returns the name by which programmers know a function of an allocator, or "" for any other.
func allocatorName(name string) string {
	name = strings.TrimPrefix(plainName(name), "__rustc::")
	if hasAnyPrefix(name, "operator new", "operator delete", "tcache_", "_PyObject_Malloc", "_PyObject_Free", "tcmalloc::",
		"runtime.mallocgc", "runtime.newobject", "runtime.newarray", "runtime.makeslice", "runtime.growslice", "runtime.makemap",
		"__rust_alloc", "__rust_dealloc", "__rust_realloc", "__rdl_alloc", "__rdl_dealloc", "__rdl_realloc") && !strings.Contains(name, "error") {
		return name
	}
	if inner, ok := strings.CutPrefix(name, "_int_"); ok && hasAnyPrefix(inner, "malloc", "free", "realloc") {
		name, _, _ = strings.Cut(inner, "_") // glibc's, such as _int_free_chunk
	}
	for _, library := range [...]string{"__GI_", "__libc_", "__", "je_", "_rjem_", "tc_", "mi_"} {
		name = strings.TrimPrefix(name, library)
	}
	name, _, _ = strings.Cut(name, ".") // a part that the compiler split off
	switch {
	case name == "cfree": // an alias, which wins where glibc has only its dynamic symbols
		return "free"
	case slices.Contains(cAllocators[:], name):
		return name
	}
	return ""
}

func frees(name string) bool {
	return strings.Contains(name, "free") || strings.Contains(name, "delete") || strings.Contains(name, "dealloc")
}

func isCollector(name string) bool {
	return hasAnyPrefix(name, "runtime.gcBgMarkWorker", "runtime.gcDrain", "runtime.gcAssist", "runtime.gcStart", "runtime.gcMark",
		"runtime.bgsweep", "runtime.sweepone", "runtime.bgscavenge", "runtime.scanobject", "runtime.scanObject", "runtime.scanSpan",
		"runtime.wbBufFlush", "gc_collect_main", "GC_mark", "G1ParScanThreadState::", "v8::internal::Scavenger")
}
