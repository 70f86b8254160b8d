package script

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/input/perf"
	"github.com/hotasm/hotasm/perfdata"
)

// Fields is a set of the things that can be shown of a sample.
type Fields uint32

// The fields, in the order of [FieldNames].
const (
	Comm Fields = 1 << iota
	PID
	TID
	CPU
	Time
	Period
	Event
	Addr
	Weight
	IP
	Sym
	SymOff
	DSO
	DSOOff
	SrcLine
	SrcCode
	Insn
	InsnLen
	Disasm
	BrStack
	BrStackSym
	BrStackInsn
	BrStackInsnLen
	BrStackDisasm

	// Chain has no name: it goes with IP, where call chains were recorded and are not hidden.
	Chain

	// The fields that need the sampled instruction, the entries of the branch stack, and the code between them.
	AnyInsn   = Insn | InsnLen | Disasm
	AnyBranch = BrStack | BrStackSym
	AnyBlock  = BrStackInsn | BrStackInsnLen | BrStackDisasm

	defaults = Comm | TID | CPU | Time | Period | Event | IP | Sym | SymOff | DSO
)

// FieldNames lists the fields as perf spells them.
const FieldNames = "comm pid tid cpu time period event addr weight ip sym symoff dso dsoff srcline srccode insn insnlen " +
	"disasm brstack brstacksym brstackinsn brstackinsnlen brstackdisasm"

// perfOnly lists the fields of perf's that we lack. Taking one away is no error.
const perfOnly = "trace iregs uregs flags data_src bpf-output brstackoff callindent synth phys_addr metric misc ipc tod " +
	"data_page_size code_page_size ins_lat machine_pid vcpu cgroup retire_lat brcntr"

// eventClasses holds the prefixes that confine a list of fields to some events, in the order of
// [perfdata.PMUType]. Other units count as raw. No event here is synthesized.
const eventClasses = "hw sw trace cache raw break synth"

// Has reports whether the set holds any of some fields.
func (f Fields) Has(some Fields) bool { return f&some != 0 }

// Choice is what the user has said about fields. The zero value is perf's default.
type Choice struct{ edits []edit }

type edit struct {
	class            int // an index in eventClasses, or -1 for all events
	set, add, remove Fields
}

// Add reads one value of --fields: a list of fields, or of changes such as +pid and -time, after an optional class
// of event such as sw:.
func (c *Choice) Add(list string) error {
	e := edit{class: -1}
	if class, rest, ok := strings.Cut(list, ":"); ok {
		list = rest
		e.class = slices.Index(strings.Fields(eventClasses), class)
		if e.class < 0 {
			return fmt.Errorf("no class of event %q; use one of %s", class, eventClasses)
		}
	}
	names := input.ParseNames(list)
	for _, name := range names {
		into := &e.set
		switch name[0] {
		case '+':
			into, name = &e.add, name[1:]
		case '-':
			into, name = &e.remove, name[1:]
		}
		if at := slices.Index(strings.Fields(FieldNames), name); at >= 0 {
			*into |= 1 << at
		} else if !slices.Contains(strings.Fields(perfOnly), name) {
			return fmt.Errorf("no field %q; use %s", name, FieldNames)
		} else if into != &e.remove {
			return fmt.Errorf("not supported: the field %s; use perf script for it", name)
		}
	}
	switch {
	case len(names) == 0:
		return errors.New("name at least one field; to leave events out, use --event")
	case e.set != 0 && e.add|e.remove != 0:
		return errors.New("a list either names all the fields, or changes the default ones with + and -")
	case e.set.Has(SymOff) && !e.set.Has(Sym):
		return errors.New("symoff needs sym")
	case e.set.Has(SrcLine) && !e.set.Has(IP):
		return errors.New("srcline needs ip")
	}
	c.edits = append(c.edits, e)
	return nil
}

// recorded pairs fields with what they need of a sample, and the flag of perf record that supplies it.
var recorded = [...]struct {
	fields     Fields
	needs      perfdata.Fields
	name, flag string
}{
	{CPU, perfdata.FieldCPU, "CPU", "--sample-cpu"},
	{Time, perfdata.FieldTime, "time", "--timestamp"},
	{Addr, perfdata.FieldAddr, "data address", "-d"},
	{Weight, perfdata.FieldWeight | perfdata.FieldWeightStruct, "weight", "-W"},
	{AnyBlock, perfdata.FieldBranchStack, "branch stack", "-b"},
}

// Settle returns the fields of each event of a recording, with extra among the default ones. What an event does not
// record is left out, unless the user listed it and no event has it.
func (c *Choice) Settle(rec *perf.Recording, extra Fields, chains bool) ([]Fields, error) {
	all := make([]Fields, len(rec.Events))
	for i, event := range rec.Header.Events {
		attr := &event.Attr
		fields := defaults | extra
		var listed Fields
		if attr.Type == perfdata.PMUTracepoint {
			fields &^= Period
		}
		for _, e := range c.edits {
			if e.class >= 0 && e.class != classOf(attr) {
				continue
			}
			if e.set != 0 {
				fields, listed = e.set, e.set
			}
			fields = (fields | e.add) &^ e.remove
		}
		for _, r := range recorded {
			if attr.SampleType&r.needs != 0 {
				continue
			}
			if listed.Has(r.fields) && !rec.Has(r.needs) {
				return nil, fmt.Errorf("%s: the samples have no %s; record with %s", rec.Path, r.name, r.flag)
			}
			fields &^= r.fields
		}
		if fields.Has(DSOOff) {
			fields |= DSO
		}
		if chains && fields.Has(IP) && attr.SampleType&perfdata.FieldCallchain != 0 {
			fields |= Chain
		}
		all[i] = fields
	}
	return all, nil
}

func classOf(attr *perfdata.Attr) int {
	if attr.Type > perfdata.PMUBreakpoint {
		return int(perfdata.PMURaw)
	}
	return int(attr.Type)
}
