package findings

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// allocation finds time in allocators and garbage collectors, which it knows by name.
type allocation struct{}

func (allocation) kind() Kind { return "allocation" }

func (allocation) find(s *search) {
	var allocating charges
	for _, n := range s.samplesWhere(func(sample *Sample) bool { return outermost(&sample.Stack, allocates) != nil }) {
		entry := outermost(&s.Samples[n].Stack, allocates)
		name := plainName(entry.Function.Name)
		key, ok := s.callerOf(entry, func(callee string) bool { return isAllocator(callee) && frees(callee) == frees(name) })
		if !ok {
			key.at.Function = entry.Function
		}
		key.what = name
		allocating.add(key, n)
	}
	allocating.report(s, func(name string) (text, advice string) {
		return fmt.Sprintf("The time is in %s and what that calls.", name),
			"Allocate less often: reuse a buffer, reserve its size beforehand, or keep the value on the stack."
	})
	reportCollector(s, s.samplesWhere(func(sample *Sample) bool { return outermost(&sample.Stack, collects) != nil }))
}

// reportCollector charges a collector's own threads, which have no caller, to the line that allocates most.
func reportCollector(s *search, samples []int) {
	if len(samples) == 0 {
		return
	}
	heaviest := slices.MaxFunc(samples, func(a, b int) int { return cmp.Compare(s.Samples[a].Weight, s.Samples[b].Weight) })
	entry := outermost(&s.Samples[heaviest].Stack, collects)
	c := claim{samples: samples, at: entry.Place, confidence: Certain, scope: "collector"}
	c.text = "The time is in the garbage collector."
	c.advice = "Allocate less, keep fewer objects with pointers alive, or have the collector run less often."
	if s.ownFrame(entry) != nil {
		s.report(c)
		return
	}
	var most uint64
	for _, g := range s.groups {
		if g.Weight > most && s.Own(g.Origin) {
			most = g.Weight
			c.at, c.evidence, c.confidence = g.Origin, g.Evidence, Likely
			c.text = "The time is in the garbage collector, and this is the line that spends most on allocating."
		}
	}
	s.report(c)
}

var cAllocators = [...]string{
	"malloc", "calloc", "realloc", "reallocarray", "free", "cfree", "memalign", "posix_memalign", "aligned_alloc",
	"malloc_consolidate", "sysmalloc", "unlink_chunk", "sdallocx", "mallocx",
}

func isAllocator(name string) bool {
	if hasAnyPrefix(name, "operator new", "operator delete", "_int_malloc", "_int_free", "_int_realloc", "tcache_",
		"runtime.mallocgc", "runtime.newobject", "runtime.newarray", "runtime.makeslice", "runtime.growslice", "runtime.makemap",
		"_PyObject_Malloc", "_PyObject_Free", "tcmalloc::") {
		return true
	}
	name = strings.TrimPrefix(name, "__rustc::")
	if hasAnyPrefix(name, "__rust_", "__rdl_") {
		return strings.Contains(name, "alloc")
	}
	for _, library := range [...]string{"__GI_", "__libc_", "__", "je_", "_rjem_", "tc_", "mi_"} {
		name = strings.TrimPrefix(name, library)
	}
	name, _, _ = strings.Cut(name, ".") // a part that the compiler split off
	return slices.Contains(cAllocators[:], name)
}

func frees(name string) bool {
	return strings.Contains(name, "free") || strings.Contains(name, "delete") || strings.Contains(name, "dealloc")
}

func isCollector(name string) bool {
	return hasAnyPrefix(name, "runtime.gcBgMarkWorker", "runtime.gcDrain", "runtime.gcAssist", "runtime.gcStart", "runtime.gcMark",
		"runtime.bgsweep", "runtime.sweepone", "runtime.bgscavenge", "runtime.scanobject", "runtime.scanObject", "runtime.scanSpan",
		"runtime.wbBufFlush", "gc_collect_main", "GC_mark", "G1ParScanThreadState::", "v8::internal::Scavenger")
}
