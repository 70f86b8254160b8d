package perf

import (
	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/perfdata"
)

// eventsOf says what each event's attribute means for its samples.
func eventsOf(h *perfdata.Header) []input.Event {
	events := make([]input.Event, len(h.Events))
	for i, e := range h.Events {
		attr := &e.Attr
		events[i] = input.Event{
			Name:     e.Name,
			Trigger:  triggerOf(attr),
			Fields:   attr.SampleType,
			Chains:   attr.SampleType&(perfdata.FieldCallchain|perfdata.FieldStackUser) != 0 || stacksCalls(attr),
			Branches: branchRecordOf(attr),
			UserOnly: attr.Flags&perfdata.AttrExcludeKernel != 0,
			Dummy:    attr.Dummy(),
		}
		if isOffCPU(e) {
			events[i].Fields |= perfdata.FieldTID | perfdata.FieldPeriod | perfdata.FieldCallchain
			events[i].Chains = true
		}
	}
	for _, g := range h.Groups {
		for i := range g.Size {
			events[g.Leader+i].Group = input.Group{Name: g.Name, Leader: g.Leader}
		}
	}
	return events
}

// triggerOf ignores precise_ip, which is only a wish: arm64 grants it and still skids, and AMD's IBS is precise
// without it.
func triggerOf(attr *perfdata.Attr) input.Trigger {
	switch {
	case attr.Timer():
		return input.Timer
	case attr.Type == perfdata.PMUSoftware, attr.Type == perfdata.PMUTracepoint:
		return input.Software
	}
	return input.Hardware
}

// stacksCalls reports whether an event's branch stack is a call chain, as from perf record --call-graph lbr.
func stacksCalls(attr *perfdata.Attr) bool {
	return attr.SampleType&perfdata.FieldBranchStack != 0 && attr.BranchSampleType&perfdata.BranchCallStack != 0
}

func branchRecordOf(attr *perfdata.Attr) input.BranchRecord {
	switch {
	case attr.SampleType&perfdata.FieldBranchStack == 0, stacksCalls(attr):
		return input.NoBranches
	case attr.BranchSampleType&perfdata.BranchAny == 0:
		return input.SomeBranches
	}
	return input.EveryBranch
}
