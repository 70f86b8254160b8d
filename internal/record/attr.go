package record

import (
	"cmp"
	"runtime"

	"golang.org/x/sys/unix"

	"github.com/hotasm/hotasm/perfdata"
)

// userOnly is all that an ordinary user may sample.
const userOnly = perfdata.AttrExcludeKernel | perfdata.AttrExcludeHV

// tracking asks for the records that place samples: of threads, of mappings, and of code that the kernel makes.
const tracking = perfdata.AttrMmap | perfdata.AttrMmap2 | perfdata.AttrBuildID | perfdata.AttrComm | perfdata.AttrCommExec |
	perfdata.AttrTask | perfdata.AttrKsymbol

// common returns what all the events of a recording ask for.
func (o *Options) common() perfdata.Attr {
	a := perfdata.Attr{
		SampleType: perfdata.FieldIP | perfdata.FieldTID | perfdata.FieldTime,
		ReadFormat: perfdata.ReadLost,
		Flags:      perfdata.AttrDisabled | perfdata.AttrSampleIDAll | perfdata.AttrUseClockID,
		ClockID:    o.clock(),
	}
	if len(o.Events) > 1 || len(o.Events[0]) > 1 || o.tracksApart() {
		a.SampleType |= perfdata.FieldIdentifier
	}
	if o.SampleCPU || o.systemWide() || o.CPUs != nil {
		a.SampleType |= perfdata.FieldCPU
	}
	if !o.systemWide() {
		a.Flags |= perfdata.AttrInherit
	}
	if o.FollowsCommand() {
		a.Flags |= perfdata.AttrEnableOnExec
	}
	return a
}

// tracksApart reports whether mappings need an event of their own, since the sampled ones miss those made earlier,
// or by other threads or CPUs.
func (o *Options) tracksApart() bool {
	return o.Delay > 0 || o.systemWide() || o.CPUs != nil || o.TIDs != nil
}

// trackingFlags are for one event of the recording.
func (o *Options) trackingFlags() perfdata.AttrFlags {
	if o.DataAddresses || o.CallGraph.Method == StackDumps { // perf's unwinder looks for a binary's headers
		return tracking | perfdata.AttrMmapData
	}
	return tracking
}

// tracker returns the event that only tracks.
func (o *Options) tracker() perfdata.Attr {
	a := o.common()
	a.Type, a.Config, a.SamplePeriod = perfdata.PMUSoftware, unix.PERF_COUNT_SW_DUMMY, 1
	a.Flags |= userOnly | o.trackingFlags()
	return a
}

// attr returns what to ask the kernel for, for a member of a group.
func (o *Options) attr(e EventSpec, leads bool) perfdata.Attr {
	a := o.common()
	a.Type, a.Config, a.Config1, a.Config2 = e.attr.Type, e.attr.Config, e.attr.Config1, e.attr.Config2
	a.Flags |= e.flags(leads)
	switch {
	case e.attr.SamplePeriod != 0:
		a.SamplePeriod = e.attr.SamplePeriod
		a.Flags |= e.attr.Flags
	case o.Period != 0:
		a.SamplePeriod = o.Period
	default:
		a.SamplePeriod = o.Frequency
		a.Flags |= perfdata.AttrFreq
	}
	// Asked for its period, a software event would be sampled every time that it occurs.
	if a.Flags&perfdata.AttrFreq != 0 {
		a.SampleType |= perfdata.FieldPeriod
	}
	if e.has("S") {
		a.SampleType |= perfdata.FieldRead
		a.ReadFormat = perfdata.ReadID | perfdata.ReadGroup
		if !leads {
			a.SamplePeriod = 0
			a.Flags &^= perfdata.AttrFreq
		}
	}
	if !leads {
		a.Flags &^= perfdata.AttrDisabled
	}
	if !leads || o.Delay > 0 {
		a.Flags &^= perfdata.AttrEnableOnExec
	}
	if o.TIDs != nil && o.PIDs == nil {
		a.Flags &^= perfdata.AttrInherit
	}
	if o.Branches != 0 {
		a.SampleType |= perfdata.FieldBranchStack
		a.BranchSampleType = o.Branches
	}
	if o.DataAddresses {
		a.SampleType |= perfdata.FieldAddr | perfdata.FieldDataSrc
	}
	o.CallGraph.ask(&a)
	return a
}

// flags returns what the event's modifiers ask for.
func (e EventSpec) flags(leads bool) (flags perfdata.AttrFlags) {
	set := func(flag perfdata.AttrFlags, on bool) {
		if on {
			flags |= flag
		}
	}
	set(perfdata.AttrExcludeUser, e.has("kh") && !e.has("u"))
	// Newer kernels refuse an ordinary user the kernel's part of call chains, even of samples that cannot have one.
	set(perfdata.AttrExcludeKernel|perfdata.AttrExcludeCallchainKernel, e.has("uh") && !e.has("k"))
	set(perfdata.AttrExcludeHV, e.has("uk") && !e.has("h"))
	set(perfdata.AttrExcludeHost, e.has("G") && !e.has("H"))
	set(perfdata.AttrExcludeGuest, !e.has("G"))
	set(perfdata.AttrExcludeIdle, e.has("I"))
	set(perfdata.AttrPinned, e.has("D") && leads)
	set(perfdata.AttrExclusive, e.has("e") && leads)
	return flags
}

// CallGraph says how to get call chains.
type CallGraph struct {
	Method Method
	// Size is the bytes of stack that the kernel copies or, for frame pointers, the most frames. Zero is the default.
	Size uint32
}

// Method is a way to get call chains.
type Method uint8

// The methods.
const (
	NoChains      Method = iota
	Unwound              // from copies of the stack, while recording
	FramePointers        // by the kernel
	StackDumps           // left to the reader
)

// MaxDump leaves room in a record, whose size has 16 bits, for the rest of a sample.
const MaxDump = 62 << 10

func (g CallGraph) ask(a *perfdata.Attr) {
	const perfsDump, arm64Link = 8192, 1 << 30
	if g.Method == NoChains {
		return
	}
	a.SampleType |= perfdata.FieldCallchain
	if g.Method == FramePointers {
		a.SampleMaxStack = uint16(g.Size)
		if runtime.GOARCH == "arm64" { // a leaf's caller is only there
			a.SampleType |= perfdata.FieldRegsUser
			a.SampleRegsUser = arm64Link
		}
		return
	}
	a.SampleType |= perfdata.FieldRegsUser | perfdata.FieldStackUser
	a.SampleRegsUser, a.SampleStackUser = generalRegisters(), cmp.Or(g.Size, perfsDump)
	if g.Method == StackDumps {
		a.Flags |= perfdata.AttrExcludeCallchainUser
	}
}

// stored returns the description of an event's samples as they are written.
func (g CallGraph) stored(a perfdata.Attr) perfdata.Attr {
	if g.Method == Unwound && a.SampleType&perfdata.FieldStackUser != 0 {
		a.SampleType &^= perfdata.FieldStackUser
		a.SampleStackUser = 0
		a.Flags |= perfdata.AttrExcludeCallchainUser
	}
	return a
}

// generalRegisters returns their mask, as the kernel's asm/perf_regs.h numbers them, or 0 where that is not known.
func generalRegisters() uint64 {
	switch runtime.GOARCH {
	case "amd64":
		return 0xff0fff // ds, es, fs and gs cannot be sampled
	case "386", "arm":
		return 1<<16 - 1
	case "arm64":
		return 1<<33 - 1
	case "ppc64", "ppc64le":
		return 1<<39 - 1
	case "s390x":
		return 1<<34 - 1
	case "riscv64":
		return 1<<32 - 1
	}
	return 0
}
