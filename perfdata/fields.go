package perfdata

import "math/bits"

// Reading holds the counters that were read with a sample: with [ReadGroup] all of its group's, else its own.
type Reading struct {
	TimeEnabled, TimeRunning uint64
	Counters                 []Counter
}

// Counter is the running total of one event on one CPU or thread.
type Counter struct{ Value, ID, Lost uint64 }

// Registers holds the registers that the event asks for, in the order of their bits in its mask.
type Registers struct {
	ABI    uint64 // 1 for 32-bit code, 2 for 64-bit, or 0 if there are no registers, as in a kernel thread
	Values []uint64
}

// Branch is a branch that the processor recorded.
type Branch struct {
	From, To uint64
	Flags    BranchFlags
	Counters uint64 // with [BranchCounters]
}

// BranchFlags holds what is known of a branch, placed as on a little-endian machine.
type BranchFlags uint64

// The one-bit flags. If neither of the first two is set, the hardware does not say.
const (
	Mispredicted BranchFlags = 1 << iota
	Predicted
	InTransaction
	Aborted
	NotTaken BranchFlags = 1 << 33
)

const branchFlagWidths = "\x01\x01\x01\x01\x10\x04\x02\x04\x03\x01\x1e"

// Cycles returns the cycles since the branch before, or 0 if the hardware does not say.
func (f BranchFlags) Cycles() uint16 { return uint16(f >> 4) }

// WithCycles returns the flags with another count of cycles.
func (f BranchFlags) WithCycles(n uint16) BranchFlags { return f&^(0xffff<<4) | BranchFlags(n)<<4 }

// Type returns the kernel's PERF_BR constant for the kind of branch.
func (f BranchFlags) Type() uint8 { return uint8(f >> 20 & 15) }

// ExtendedType returns the kernel's PERF_BR_NEW constant, which counts where Type is PERF_BR_EXTEND_ABI.
func (f BranchFlags) ExtendedType() uint8 { return uint8(f >> 26 & 15) }

// Speculation returns the kernel's PERF_BR_SPEC constant for the branch.
func (f BranchFlags) Speculation() uint8 { return uint8(f >> 24 & 3) }

// codeRest moves the fields after the fixed ones, and stops once it has done those in want.
func (s *Sample) codeRest(c *codec, a *Attr, want Fields) {
	has := func(f Fields) bool { return a.SampleType&f != 0 }
	// sized moves a count that only a present field has.
	sized := func(f Fields, width, n, itemSize int) int {
		if !has(f) {
			return 0
		}
		return c.count(width, n, itemSize)
	}
	if has(FieldRead) {
		s.Read.code(c, a.ReadFormat)
	} else if !c.writing {
		s.Read = Reading{Counters: s.Read.Counters[:0]}
	}
	if n := sized(FieldCallchain, 8, len(s.Callchain), 8); want&FieldCallchain != 0 {
		c.words(&s.Callchain, n)
	} else {
		c.span(8 * n)
	}
	want &^= FieldRead | FieldCallchain
	if want == 0 {
		return
	}
	c.blob(&s.Raw, sized(FieldRaw, 4, align8(len(s.Raw)+4)-4, 1))
	s.codeBranches(c, a, sized(FieldBranchStack, 8, len(s.Branches), 24))
	want &^= FieldRaw | FieldBranchStack
	if want == 0 {
		return
	}
	s.RegsUser.code(c, has(FieldRegsUser), a.SampleRegsUser)
	used := uint64(len(s.Stack))
	size := sized(FieldStackUser, 8, align8(len(s.Stack)), 1)
	c.blob(&s.Stack, size)
	optional(c, size > 0, &used)
	if used < uint64(len(s.Stack)) {
		s.Stack = s.Stack[:used]
	}
	s.codeWeight(c, a.SampleType)
	optional(c, has(FieldDataSrc), &s.DataSrc)
	optional(c, has(FieldTransaction), &s.Transaction)
	s.RegsIntr.code(c, has(FieldRegsIntr), a.SampleRegsIntr)
	optional(c, has(FieldPhysAddr), &s.PhysAddr)
	optional(c, has(FieldCgroup), &s.Cgroup)
	optional(c, has(FieldDataPageSize), &s.DataPageSize)
	optional(c, has(FieldCodePageSize), &s.CodePageSize)
	c.blob(&s.Aux, sized(FieldAux, 8, align8(len(s.Aux)), 1))
}

func (r *Reading) code(c *codec, format ReadFormat) {
	times := func() {
		optional(c, format&ReadTimeEnabled != 0, &r.TimeEnabled)
		optional(c, format&ReadTimeRunning != 0, &r.TimeRunning)
	}
	group := format&ReadGroup != 0
	n := 1
	if group {
		n = c.count(8, len(r.Counters), 8)
		times()
	}
	resize(c, &r.Counters, n)
	for i := range n {
		counter := new(Counter)
		if i < len(r.Counters) {
			counter = &r.Counters[i]
		}
		u64(c, &counter.Value)
		if !group {
			times()
		}
		optional(c, format&ReadID != 0, &counter.ID)
		optional(c, format&ReadLost != 0, &counter.Lost)
	}
}

func (s *Sample) codeBranches(c *codec, a *Attr, n int) {
	filter := a.BranchSampleType
	if a.SampleType&FieldBranchStack == 0 {
		filter = 0
	}
	optional(c, filter&BranchHWIndex != 0, &s.BranchIndex)
	resize(c, &s.Branches, n)
	for i := range n {
		b := &s.Branches[i]
		u64(c, &b.From)
		u64(c, &b.To)
		c.bitFields((*uint64)(&b.Flags), branchFlagWidths)
	}
	for i := range n {
		optional(c, filter&BranchCounters != 0, &s.Branches[i].Counters)
	}
}

func (r *Registers) code(c *codec, present bool, mask uint64) {
	optional(c, present, &r.ABI)
	if !present || r.ABI == 0 {
		mask = 0
	}
	c.words(&r.Values, bits.OnesCount64(mask))
}

// codeWeight relies on the kernel's laying out the parts so that they make the same word in both byte orders.
func (s *Sample) codeWeight(c *codec, fields Fields) {
	parts := fields&FieldWeightStruct != 0
	word := s.Weight
	if parts {
		word = word&(1<<32-1) | uint64(s.Weight2)<<32 | uint64(s.Weight3)<<48
	}
	optional(c, parts || fields&FieldWeight != 0, &word)
	switch {
	case c.writing:
	case parts:
		s.Weight = word & (1<<32 - 1)
		s.Weight2 = uint16(word >> 32)
		s.Weight3 = uint16(word >> 48)
	default:
		s.Weight, s.Weight2, s.Weight3 = word, 0, 0
	}
}
