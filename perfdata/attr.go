package perfdata

import "strings"

// Attr is the kernel's perf_event_attr: what an event counts, and what its samples hold. Fields that the
// recorder was too old to know are zero.
type Attr struct {
	Type             PMUType
	Config           uint64
	SamplePeriod     uint64 // samples a second, with [AttrFreq]
	SampleType       Fields
	ReadFormat       ReadFormat
	Flags            AttrFlags
	Wakeup           uint32
	BreakpointType   uint32
	Config1, Config2 uint64
	BranchSampleType BranchFilter
	SampleRegsUser   uint64
	SampleStackUser  uint32
	ClockID          ClockID // with [AttrUseClockID]
	SampleRegsIntr   uint64
	AuxWatermark     uint32
	SampleMaxStack   uint16
	AuxSampleSize    uint32
	AuxAction        uint32
	SigData          uint64
	Config3          uint64
}

// PMUType says which unit counts an event. Values beyond the fixed ones are named in [Header.PMUs].
type PMUType uint32

// The fixed types.
const (
	PMUHardware PMUType = iota
	PMUSoftware
	PMUTracepoint
	PMUCache
	PMURaw
	PMUBreakpoint
)

// ClockID names a clock of clock_gettime.
type ClockID int32

// ClockMonotonic is the clock that perf record -k mono selects.
const ClockMonotonic ClockID = 1

// Fields is a set of sample fields, with the values of the kernel's PERF_SAMPLE constants.
type Fields uint64

// The fields of a sample.
const (
	FieldIP Fields = 1 << iota
	FieldTID
	FieldTime
	FieldAddr
	FieldRead
	FieldCallchain
	FieldID
	FieldCPU
	FieldPeriod
	FieldStreamID
	FieldRaw
	FieldBranchStack
	FieldRegsUser
	FieldStackUser
	FieldWeight
	FieldDataSrc
	FieldIdentifier
	FieldTransaction
	FieldRegsIntr
	FieldPhysAddr
	FieldAux
	FieldCgroup
	FieldDataPageSize
	FieldCodePageSize
	FieldWeightStruct

	AllFields Fields = 1<<iota - 1
)

// ReadFormat says what comes with the counter values in a sample.
type ReadFormat uint64

// The parts of a counter reading.
const (
	ReadTimeEnabled ReadFormat = 1 << iota
	ReadTimeRunning
	ReadID
	ReadGroup
	ReadLost
)

// AttrFlags holds the bit fields of an [Attr], placed as on a little-endian machine.
type AttrFlags uint64

// The flags of an event.
const (
	AttrDisabled AttrFlags = 1 << iota
	AttrInherit
	AttrPinned
	AttrExclusive
	AttrExcludeUser
	AttrExcludeKernel
	AttrExcludeHV
	AttrExcludeIdle
	AttrMmap
	AttrComm
	AttrFreq
	AttrInheritStat
	AttrEnableOnExec
	AttrTask
	AttrWatermark
	AttrPrecise1 // with AttrPrecise2, the two bits of [Attr.Precise]
	AttrPrecise2
	AttrMmapData
	AttrSampleIDAll
	AttrExcludeHost
	AttrExcludeGuest
	AttrExcludeCallchainKernel
	AttrExcludeCallchainUser
	AttrMmap2
	AttrCommExec
	AttrUseClockID
	AttrContextSwitch
	AttrWriteBackward
	AttrNamespaces
	AttrKsymbol
	AttrBPFEvent
	AttrAuxOutput
	AttrCgroup
	AttrTextPoke
	AttrBuildID
	AttrInheritThread
	AttrRemoveOnExec
	AttrSigtrap
	AttrDeferCallchain
)

// BranchFilter says which branches a branch stack holds, and what is recorded of them.
type BranchFilter uint64

// The kernel's PERF_SAMPLE_BRANCH constants.
const (
	BranchUser BranchFilter = 1 << iota
	BranchKernel
	BranchHV
	BranchAny
	BranchAnyCall
	BranchAnyReturn
	BranchIndirectCall
	BranchAbortTx
	BranchInTx
	BranchNoTx
	BranchConditional
	BranchCallStack
	BranchIndirectJump
	BranchCall
	BranchNoFlags
	BranchNoCycles
	BranchTypeSave
	BranchHWIndex
	BranchPrivSave
	BranchCounters
)

// Precise returns how little skid was asked for, from 0 (any) to 3 (none).
func (a *Attr) Precise() int { return int(a.Flags / AttrPrecise1 & 3) }

// Timer reports whether a timer takes the samples, as for cpu-clock and task-clock.
func (a *Attr) Timer() bool { return a.Type == PMUSoftware && a.Config <= 1 }

// Dummy reports whether the event counts nothing, and is there only to collect mappings and the like.
func (a *Attr) Dummy() bool { return a.Type == PMUSoftware && a.Config == 9 }

const (
	attrSizeFirst = 64  // of the first published perf_event_attr
	attrSizeKnown = 136 // up to config3
)

// size returns the smallest published size that holds the attribute, since perf refuses one larger than it knows.
func (a *Attr) size() int {
	if a.Config3 != 0 {
		return attrSizeKnown
	}
	return attrSizeKnown - 8
}

// code moves an attribute that is stored in size bytes, which may be fewer or more than are known.
func (a *Attr) code(outer *codec, size int) {
	c := &codec{order: outer.order, writing: outer.writing}
	stored := outer.span(size)
	if !c.writing {
		c.buf = stored
	}
	flags := uint64(a.Flags)
	u32(c, &a.Type)
	u32(c, &size)
	u64(c, &a.Config)
	u64(c, &a.SamplePeriod)
	u64(c, &a.SampleType)
	u64(c, &a.ReadFormat)
	c.bitFields(&flags, strings.Repeat("\x01", 15)+"\x02"+strings.Repeat("\x01", 47))
	a.Flags = AttrFlags(flags)
	u32(c, &a.Wakeup)
	u32(c, &a.BreakpointType)
	u64(c, &a.Config1)
	u64(c, &a.Config2)
	u64(c, &a.BranchSampleType)
	u64(c, &a.SampleRegsUser)
	u32(c, &a.SampleStackUser)
	u32(c, &a.ClockID)
	u64(c, &a.SampleRegsIntr)
	u32(c, &a.AuxWatermark)
	u16(c, &a.SampleMaxStack)
	c.span(2)
	u32(c, &a.AuxSampleSize)
	u32(c, &a.AuxAction)
	u64(c, &a.SigData)
	u64(c, &a.Config3)
	if c.writing {
		copy(stored, c.buf)
	}
}
