package perfdata

import "bytes"

func newBody(t RecordType) Body {
	switch t {
	case TypeMmap, TypeMmap2:
		return &Mmap{Short: t == TypeMmap}
	case TypeComm:
		return new(Comm)
	case TypeFork:
		return new(Fork)
	case TypeExit:
		return new(Exit)
	case TypeNamespaces:
		return new(Namespaces)
	case TypeBuildID:
		return new(FileID)
	case TypeLost:
		return new(Lost)
	case TypeLostSamples:
		return new(LostSamples)
	case TypeKsymbol:
		return new(Ksymbol)
	case TypeBPFEvent:
		return new(BPFEvent)
	case TypeTextPoke:
		return new(TextPoke)
	case TypeCallchainDeferred:
		return new(DeferredChain)
	case TypeFinishedRound:
		return new(FinishedRound)
	case TypeAuxtraceInfo:
		return new(AuxtraceInfo)
	case TypeTimeConv:
		return new(TimeConv)
	}
	return nil
}

// FinishedRound is the content, which is empty, of a [TypeFinishedRound] record.
type FinishedRound struct{}

func (*FinishedRound) code(c *codec, r *Record) { r.is(c, TypeFinishedRound) }

// Lost counts records of any type that the kernel dropped because its buffer was full.
type Lost struct{ ID, Count uint64 }

func (l *Lost) code(c *codec, r *Record) {
	r.is(c, TypeLost)
	u64(c, &l.ID)
	u64(c, &l.Count)
}

// LostSamples counts samples that the hardware dropped. Since 6.1, perf also ends a recording with such records,
// without a time, that sum up each event's share of the [Lost] ones.
type LostSamples struct {
	Count    uint64
	Filtered bool // dropped on purpose, by perf record --filter
}

func (l *LostSamples) code(c *codec, r *Record) {
	r.is(c, TypeLostSamples)
	r.flag(c, miscLostByBPF, &l.Filtered)
	u64(c, &l.Count)
}

// Ksymbol says that the kernel has made or freed a piece of code.
type Ksymbol struct {
	Addr       uint64
	Size       uint32
	Kind       KsymbolKind
	Unregister bool
	Name       string
}

// KsymbolKind says what sort of code the kernel made.
type KsymbolKind uint16

// The kinds of generated code.
const (
	KsymbolBPF       KsymbolKind = 1 // a program, a trampoline or a dispatcher
	KsymbolOutOfLine KsymbolKind = 2 // for kprobes or ftrace
)

func (k *Ksymbol) code(c *codec, r *Record) {
	r.is(c, TypeKsymbol)
	u64(c, &k.Addr)
	u32(c, &k.Size)
	u16(c, &k.Kind)
	flags := bit(k.Unregister)
	u16(c, &flags)
	k.Unregister = flags&1 != 0
	c.name(&k.Name)
}

// BPFEvent says that a BPF program was loaded or unloaded.
type BPFEvent struct {
	Action BPFAction
	ID     uint32
	Tag    [8]byte
}

// BPFAction is what happened to a BPF program.
type BPFAction uint16

// The actions.
const (
	BPFLoad   BPFAction = 1
	BPFUnload BPFAction = 2
)

func (b *BPFEvent) code(c *codec, r *Record) {
	r.is(c, TypeBPFEvent)
	u16(c, &b.Action)
	c.span(2)
	u32(c, &b.ID)
	c.array(b.Tag[:])
}

// TextPoke says that the kernel has changed its own code.
type TextPoke struct {
	Addr     uint64
	Old, New []byte
}

func (p *TextPoke) code(c *codec, r *Record) {
	r.is(c, TypeTextPoke)
	u64(c, &p.Addr)
	before, after := c.count(2, len(p.Old), 1), c.count(2, len(p.New), 1)
	c.blob(&p.Old, before)
	c.blob(&p.New, after)
	if size := 4 + before + after; c.writing {
		c.span(align8(size) - size)
	} else {
		p.Old, p.New = bytes.Clone(p.Old), bytes.Clone(p.New)
	}
}

// AuxtraceInfo says that the recording holds a hardware trace. The trace itself is skipped.
type AuxtraceInfo struct{ Kind AuxtraceKind }

// AuxtraceKind says which hardware made a trace.
type AuxtraceKind uint32

// The kinds of trace.
const (
	AuxtraceIntelPT AuxtraceKind = iota + 1
	AuxtraceIntelBTS
	AuxtraceCoreSight
	AuxtraceArmSPE
	AuxtraceS390
)

func (k AuxtraceKind) String() string {
	if k < AuxtraceIntelPT || k > AuxtraceS390 {
		return "hardware trace"
	}
	return [...]string{"Intel PT", "Intel BTS", "CoreSight", "Arm SPE", "s390 CPU-measurement"}[k-1]
}

func (a *AuxtraceInfo) code(c *codec, r *Record) {
	r.is(c, TypeAuxtraceInfo)
	u32(c, &a.Kind)
	c.span(4)
}

// TimeConv relates the processor's time-stamp counter to the kernel's default clock for records.
type TimeConv struct {
	Shift, Mult, Zero uint64
	Cycles, Mask      uint64 // for a counter narrower than 64 bits; otherwise Mask is 0
}

// Time converts a reading of the counter.
func (t *TimeConv) Time(cycles uint64) uint64 {
	if t.Mask != 0 {
		cycles = t.Cycles + (cycles-t.Cycles)&t.Mask
	}
	return t.Zero + (cycles>>t.Shift)*t.Mult + (cycles&(1<<t.Shift-1))*t.Mult>>t.Shift
}

func (t *TimeConv) code(c *codec, r *Record) {
	r.is(c, TypeTimeConv)
	u64(c, &t.Shift)
	u64(c, &t.Mult)
	u64(c, &t.Zero)
	if !c.writing && len(c.buf) == 0 {
		return // before perf 5.10
	}
	u64(c, &t.Cycles)
	u64(c, &t.Mask)
	const hasZero, isNarrow = 0, 1
	capabilities := [8]byte{hasZero: 1, isNarrow: byte(min(t.Mask, 1))}
	c.array(capabilities[:])
	if capabilities[isNarrow] == 0 {
		t.Cycles, t.Mask = 0, 0
	}
}
