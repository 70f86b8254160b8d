package perfdata

import (
	"fmt"
	"strings"
)

var (
	hardwareNames = [...]string{
		"cycles", "instructions", "cache-references", "cache-misses", "branches", "branch-misses", "bus-cycles",
		"stalled-cycles-frontend", "stalled-cycles-backend", "ref-cycles",
	}
	softwareNames = [...]string{
		"cpu-clock", "task-clock", "page-faults", "context-switches", "cpu-migrations", "minor-faults",
		"major-faults", "alignment-faults", "emulation-faults", "dummy", "bpf-output", "cgroup-switches",
	}
	cacheNames    = [...]string{"L1-dcache", "L1-icache", "LLC", "dTLB", "iTLB", "branch", "node"}
	cacheAccesses = [...][2]string{
		{"loads", "load-misses"}, {"stores", "store-misses"}, {"prefetches", "prefetch-misses"},
	}
)

// Name returns what perf calls the event when the recording has no name for it.
func (a *Attr) Name() string {
	if modifiers := a.modifiers(); modifiers != "" {
		return a.baseName() + ":" + modifiers
	}
	return a.baseName()
}

func (a *Attr) baseName() string {
	// On hybrid processors the upper half of a generic event's config selects the kind of core.
	config := uint32(a.Config)
	switch a.Type {
	case PMUHardware:
		if config < uint32(len(hardwareNames)) {
			return hardwareNames[config]
		}
		return "unknown-hardware"
	case PMUSoftware:
		if config < uint32(len(softwareNames)) {
			return softwareNames[config]
		}
		return "unknown-software"
	case PMUCache:
		cache := int(config & 0xff)
		access := int(config >> 8 & 0xff)
		result := config >> 16
		if cache < len(cacheNames) && access < len(cacheAccesses) && result < 2 {
			return cacheNames[cache] + "-" + cacheAccesses[access][result]
		}
		return "unknown-cache"
	case PMUTracepoint:
		return fmt.Sprintf("tracepoint %d", a.Config)
	case PMURaw:
		return fmt.Sprintf("raw %#x", a.Config)
	case PMUBreakpoint:
		return fmt.Sprintf("mem:%#x:%s", a.Config1, letters("rwx", a.BreakpointType&1 != 0, a.BreakpointType&2 != 0, a.BreakpointType&4 != 0))
	}
	return fmt.Sprintf("type %d config %#x", a.Type, a.Config)
}

func (a *Attr) modifiers() string {
	counts := func(exclusion AttrFlags) bool { return a.Flags&exclusion == 0 }
	var m string
	if !counts(AttrExcludeKernel | AttrExcludeUser | AttrExcludeHV) {
		m = letters("kuh", counts(AttrExcludeKernel), counts(AttrExcludeUser), counts(AttrExcludeHV))
	}
	m += strings.Repeat("p", a.Precise())
	// A bare name leaves guests out, and one with modifiers does not. H and G mark a departure from that.
	if !counts(AttrExcludeHost) || counts(AttrExcludeGuest) == (m == "") {
		m += letters("HG", counts(AttrExcludeHost), counts(AttrExcludeGuest))
	}
	return m
}

// letters returns those of all whose condition holds.
func letters(all string, conditions ...bool) string {
	var kept []byte
	for i, holds := range conditions {
		if holds {
			kept = append(kept, all[i])
		}
	}
	return string(kept)
}
