package record

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hotasm/hotasm/perfdata"
)

// Event is something to sample.
type Event struct {
	name   string
	pmu    perfdata.PMUType
	config uint64
	// The least and the most precision that will do, from 0 (any skid) to 3 (none).
	minPrecise, maxPrecise int
}

const maxPrecise = 3

// knownEvents are the kernel's generic events that tell of user code. Configs are its PERF_COUNT constants.
var knownEvents = [...]Event{
	{name: "cycles", pmu: perfdata.PMUHardware, config: 0},
	{name: "instructions", pmu: perfdata.PMUHardware, config: 1},
	{name: "cache-references", pmu: perfdata.PMUHardware, config: 2},
	{name: "cache-misses", pmu: perfdata.PMUHardware, config: 3},
	{name: "branches", pmu: perfdata.PMUHardware, config: 4},
	{name: "branch-misses", pmu: perfdata.PMUHardware, config: 5},
	{name: "cpu-clock", pmu: perfdata.PMUSoftware, config: 0},
	{name: "task-clock", pmu: perfdata.PMUSoftware, config: 1},
	{name: "page-faults", pmu: perfdata.PMUSoftware, config: 2},
}

// EventNames returns the names that [ParseEvent] knows.
func EventNames() []string {
	var names []string
	for _, e := range knownEvents {
		names = append(names, e.name)
	}
	return names
}

// ParseEvent reads one of perf's names for an event, with the modifiers u, p and P. A hardware event with no
// word on precision gets the most that the machine has.
func ParseEvent(text string) (Event, error) {
	name, modifiers, _ := strings.Cut(strings.TrimSpace(text), ":")
	name = strings.ToLower(name)
	switch name {
	case "cpu-cycles":
		name = "cycles"
	case "branch-instructions":
		name = "branches"
	case "faults":
		name = "page-faults"
	}
	i := slices.Index(EventNames(), name)
	if i < 0 {
		return Event{}, fmt.Errorf("unknown event %q: the known ones are %s; use perf record for any other",
			text, strings.Join(EventNames(), ", "))
	}
	e, precise := knownEvents[i], strings.Count(modifiers, "p")
	if strings.Trim(modifiers, "upP") != "" || precise > maxPrecise {
		return Event{}, fmt.Errorf("event %q: the known modifiers are u, p, pp, ppp and P; use perf record for any other", text)
	}
	if e.pmu == perfdata.PMUHardware {
		e.minPrecise, e.maxPrecise = precise, precise
		if precise == 0 || strings.Contains(modifiers, "P") {
			e.maxPrecise = maxPrecise
		}
	}
	return e, nil
}

// attr returns what to ask the kernel for. The first event of a recording also tracks mappings and threads.
func (e Event) attr(opts *Options, precise int, tracking bool) perfdata.Attr {
	a := perfdata.Attr{
		Type: e.pmu, Config: e.config, SamplePeriod: opts.Frequency,
		SampleType: perfdata.FieldIP | perfdata.FieldTID | perfdata.FieldTime | perfdata.FieldPeriod,
		ReadFormat: perfdata.ReadLost,
		Flags: perfdata.AttrDisabled | perfdata.AttrInherit | perfdata.AttrFreq | perfdata.AttrSampleIDAll | userOnly |
			perfdata.AttrExcludeGuest | perfdata.AttrUseClockID | perfdata.AttrFlags(precise)*perfdata.AttrPrecise1,
		ClockID: perfdata.ClockMonotonic,
	}
	if len(opts.Events) > 1 {
		a.SampleType |= perfdata.FieldIdentifier
	}
	if opts.CallChains {
		a.SampleType |= perfdata.FieldCallchain
		a.Flags |= perfdata.AttrExcludeCallchainKernel
	}
	if len(opts.PIDs) == 0 {
		a.Flags |= perfdata.AttrEnableOnExec
	}
	if tracking {
		a.Flags |= perfdata.AttrMmap | perfdata.AttrMmap2 | perfdata.AttrBuildID | perfdata.AttrComm | perfdata.AttrCommExec | perfdata.AttrTask
	}
	return a
}

// userOnly is all that an ordinary user may sample.
const userOnly = perfdata.AttrExcludeKernel | perfdata.AttrExcludeHV

// label returns perf's name for the event as it was opened.
func (e Event) label(a *perfdata.Attr) string {
	return e.name + ":u" + strings.Repeat("p", a.Precise())
}
