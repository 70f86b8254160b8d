package record

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/hotasm/hotasm/perfdata"
)

// EventSpec is something to sample.
type EventSpec struct {
	name      string        // without its modifiers
	modifiers string        // other than those of precision
	attr      perfdata.Attr // its unit and configs, and any period or frequency of its own
	cpus      []int         // the only ones that have its unit, or nil
	// The least and the most precision that will do, from 0 (any skid) to 3 (none).
	minPrecise, maxPrecise int
}

// Group is events that are on the processor together. The first leads. Most have no other.
type Group []EventSpec

const (
	maxPrecise = 3
	// knownModifiers are perf's: user, kernel, hypervisor, guest, host, not idle, pinned, exclusive, leader
	// sampling, and precision.
	knownModifiers = "ukhGHIDeSpP"
)

// ParseEvents reads a list of events in perf's syntax, such as cycles:u,{r003c,cpu/event=0xc0,period=9999/}:p.
func ParseEvents(list string) ([]Group, error) { return systemPMUs.parseEvents(list) }

func (units pmus) parseEvents(list string) ([]Group, error) {
	var groups []Group
	for _, item := range splitEvents(list) {
		members, shared := []string{item}, ""
		if inner, isGroup := strings.CutPrefix(item, "{"); isGroup {
			inner, after, closed := strings.Cut(inner, "}")
			if !closed || after != "" && after[0] != ':' {
				return nil, fmt.Errorf("%q is not a group; write one as {cycles,instructions}:u", item)
			}
			members, shared = splitEvents(inner), strings.TrimPrefix(after, ":")
		}
		var group Group
		for _, text := range members {
			e, err := units.parseEvent(text, shared)
			if err != nil {
				return nil, fmt.Errorf("event %q: %w", text, err)
			}
			group = append(group, e)
		}
		groups = append(groups, group)
	}
	return groups, nil
}

// splitEvents cuts a list at the commas that are outside braces and slashes.
func splitEvents(list string) (items []string) {
	var inGroup, inTerms bool
	start := 0
	for i, c := range list {
		switch {
		case c == '{', c == '}':
			inGroup = c == '{'
		case c == '/':
			inTerms = !inTerms
		case c == ',' && !inGroup && !inTerms:
			items = append(items, strings.TrimSpace(list[start:i]))
			start = i + 1
		}
	}
	return append(items, strings.TrimSpace(list[start:]))
}

// parseEvent reads NAME[:MODIFIERS] or NAME/TERMS/[MODIFIERS], and adds the modifiers of its group.
func (units pmus) parseEvent(text, shared string) (EventSpec, error) {
	name, modifiers, _ := strings.Cut(text, ":")
	var terms string
	parts := strings.Split(text, "/")
	hasTerms := len(parts) == 3
	if hasTerms {
		name, terms = parts[0], parts[1]
		modifiers = strings.TrimPrefix(parts[2], ":")
	} else if len(parts) > 1 {
		return EventSpec{}, errors.New("terms go between two slashes, as in cpu/event=0x3c/")
	}
	modifiers += shared
	precise := strings.Count(modifiers, "p")
	if strings.Trim(modifiers, knownModifiers) != "" || precise > maxPrecise {
		return EventSpec{}, fmt.Errorf("the known modifiers are %s; for a tracepoint or a breakpoint, use perf record", knownModifiers)
	}
	e, unit, err := units.lookUp(name, hasTerms)
	if err != nil {
		return EventSpec{}, err
	}
	if hasTerms {
		e.name += "/" + terms + "/"
		if err := unit.applyTerms(&e, terms); err != nil {
			return EventSpec{}, err
		}
	}
	e.modifiers = strings.NewReplacer("p", "", "P", "").Replace(modifiers)
	if e.attr.Type != perfdata.PMUSoftware {
		e.minPrecise, e.maxPrecise = precise, precise
		isCore := e.attr.Type <= perfdata.PMURaw || e.cpus != nil
		if precise == 0 && isCore || strings.Contains(modifiers, "P") {
			e.maxPrecise = maxPrecise
		}
	}
	return e, nil
}

// lookUp finds what a name stands for, and the unit that gives meaning to its terms, if it has one.
func (units pmus) lookUp(name string, hasTerms bool) (EventSpec, pmu, error) {
	if e, ok := genericEvent(name); ok {
		return e, "", nil
	}
	digits, isRaw := strings.CutPrefix(name, "r")
	config, err := strconv.ParseUint(strings.TrimPrefix(digits, "0x"), 16, 64)
	if isRaw && err == nil {
		return EventSpec{name: name, attr: perfdata.Attr{Type: perfdata.PMURaw, Config: config}}, "", nil
	}
	if e, ok := units.named(name).event(name); ok && hasTerms {
		return e, units.named(name), nil
	}
	if unit := units.withAlias(name); unit != "" {
		e, _ := unit.event(name)
		return e, unit, unit.applyTerms(&e, name)
	}
	return EventSpec{}, "", errors.New("it is not a generic event such as cycles or cpu-clock, nor in " + string(units) +
		"; give a processor's own event by number, as r01d1 or cpu/event=0xd1,umask=1/, which perf list --details shows")
}

// synonyms gives perf's other names for generic events.
var synonyms = [...][2]string{
	{"cpu-cycles", "cycles"}, {"branch-instructions", "branches"}, {"faults", "page-faults"}, {"cs", "context-switches"},
	{"migrations", "cpu-migrations"}, {"idle-cycles-frontend", "stalled-cycles-frontend"}, {"idle-cycles-backend", "stalled-cycles-backend"},
}

// genericEvent finds a hardware, software or cache event among all that the kernel numbers.
func genericEvent(name string) (EventSpec, bool) {
	for _, pair := range synonyms {
		if strings.EqualFold(name, pair[0]) {
			name = pair[1]
		}
	}
	for _, attr := range genericAttrs() {
		if known := plainName(attr); strings.EqualFold(name, known) {
			return EventSpec{name: known, attr: attr}, true
		}
	}
	return EventSpec{}, false
}

// EventNames lists the generic events.
func EventNames() (names []string) {
	for _, attr := range genericAttrs() {
		names = append(names, plainName(attr))
	}
	return names
}

func plainName(attr perfdata.Attr) string {
	name, _, _ := strings.Cut(attr.Name(), ":")
	return name
}

func genericAttrs() (all []perfdata.Attr) {
	for config := range uint64(unix.PERF_COUNT_HW_MAX) {
		all = append(all, perfdata.Attr{Type: perfdata.PMUHardware, Config: config})
	}
	for config := range uint64(unix.PERF_COUNT_SW_MAX) {
		all = append(all, perfdata.Attr{Type: perfdata.PMUSoftware, Config: config})
	}
	for cache := range uint64(unix.PERF_COUNT_HW_CACHE_MAX) {
		for access := range uint64(unix.PERF_COUNT_HW_CACHE_OP_MAX) {
			for result := range uint64(unix.PERF_COUNT_HW_CACHE_RESULT_MAX) {
				all = append(all, perfdata.Attr{Type: perfdata.PMUCache, Config: cache | access<<8 | result<<16})
			}
		}
	}
	return all
}

func (e EventSpec) has(modifiers string) bool { return strings.ContainsAny(e.modifiers, modifiers) }

func (e EventSpec) isCycles() bool {
	return e.attr.Type == perfdata.PMUHardware && e.attr.Config == unix.PERF_COUNT_HW_CPU_CYCLES
}

// asTimer returns the event that stands in for cycles on a machine that cannot sample those.
func (e EventSpec) asTimer() EventSpec {
	e.name, e.minPrecise, e.maxPrecise = "cpu-clock", 0, 0
	e.attr.Type, e.attr.Config = perfdata.PMUSoftware, unix.PERF_COUNT_SW_CPU_CLOCK
	return e
}

// label returns perf's name for the event as it was opened.
func (e EventSpec) label(a *perfdata.Attr) string {
	modifiers := e.modifiers + strings.Repeat("p", a.Precise())
	if modifiers == "" || strings.HasSuffix(e.name, "/") {
		return e.name + modifiers
	}
	return e.name + ":" + modifiers
}
