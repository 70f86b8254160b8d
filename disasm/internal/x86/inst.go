package x86

import "encoding/binary"

// MaxLen is the length beyond which the processor refuses an instruction.
const MaxLen = 15

// Map is an opcode map, by the number that VEX, EVEX and XOP give it.
type Map uint8

// The maps that have a legacy encoding.
const (
	OneByte Map = iota
	Map0F
	Map0F38
	Map0F3A
	// map3DNow is 0F 0F, whose opcode stands where an immediate would. No prefix can spell its number.
	map3DNow Map = 32
)

// Encoding is the kind of prefix that leads to the opcode.
type Encoding uint8

// The encodings. XOP is laid out as VEX is, and differs only in its maps.
const (
	Legacy Encoding = iota
	VEX
	EVEX
)

// The bits of a REX prefix, which also stand for their counterparts in VEX and EVEX.
const (
	rexB = 1 << iota
	rexX
	rexR
	rexW
	rexPresent = 0x40
)

// prefixSet is a set of legacy prefixes.
type prefixSet uint16

const (
	prefixES prefixSet = 1 << iota
	prefixCS
	prefixSS
	prefixDS
	prefixFS
	prefixGS
	prefixData
	prefixAddr
	prefixLock
	prefixRepnz
	prefixRepz
	prefixStrayREX // a REX that is not the last prefix, which the processor ignores

	prefixSegments = prefixES | prefixCS | prefixSS | prefixDS | prefixFS | prefixGS
	prefixRepeats  = prefixRepnz | prefixRepz
)

var prefixOf = [256]prefixSet{
	0x26: prefixES, 0x2e: prefixCS, 0x36: prefixSS, 0x3e: prefixDS, 0x64: prefixFS, 0x65: prefixGS,
	0x66: prefixData, 0x67: prefixAddr, 0xf0: prefixLock, 0xf2: prefixRepnz, 0xf3: prefixRepz,
}

// The prefixes that select among the forms of an opcode, numbered as in VEX's pp field.
const (
	ppNone = iota
	pp66
	ppF3
	ppF2
)

// Inst is an instruction cut into its fields.
type Inst struct {
	// bytes is padded so that Decode can read the fields first and compare the length afterwards.
	bytes [32]byte

	Len      uint8
	Encoding Encoding
	Map      Map
	Opcode   byte
	ModRM    byte

	long     bool // 64-bit mode
	memory   bool // ModRM names memory
	foreign  bool // it sets bits that only APX defines, or that must be clear
	prefixes prefixSet
	nPrefix  uint8 // how many legacy prefixes there are
	pp       uint8
	rex      uint8
	sib      byte
	dispLen  uint8 // the displacement ends where the immediate starts
	immAt    uint8

	vvvv      uint8 // with EVEX.V' as its fifth bit
	regHigh   uint8 // 16 if EVEX.R' extends ModRM.reg
	vectorLen uint8 // the vector has 16<<vectorLen bytes
	rounding  uint8 // what EVEX.L'L holds instead, when EVEX.b is set on registers
	mask      uint8
	zeroing   bool
	evexB     bool // broadcast from memory, or control of rounding and exceptions
}

// Digit returns ModRM.reg, which in a group of opcodes selects the instruction.
func (in *Inst) Digit() uint8 { return in.ModRM >> 3 & 7 }

// Immediate returns the bytes after the operand's address as one sign-extended number. In a direct branch it
// is the distance from the end of the instruction.
func (in *Inst) Immediate() int64 { return in.signed(in.immAt, in.Len-in.immAt) }

// Target returns the destination of a direct branch that ends at the given address.
func (in *Inst) Target(end uint64) uint64 {
	target := end + uint64(in.Immediate())
	switch {
	case in.Len-in.immAt == 2:
		return truncate(target, 2)
	case !in.long:
		return truncate(target, 4)
	}
	return target
}

// IsRelative reports whether the memory operand counts from the end of the instruction.
func (in *Inst) IsRelative() bool { return in.ModRM&0xc7 == 5 && in.memory && in.long }

// Relative returns the address of such an operand, in an instruction that ends at the given address.
func (in *Inst) Relative(end uint64) uint64 {
	return truncate(end+uint64(in.displacement()), in.addressSize())
}

// HasWideAddress reports whether addresses have 64 bits.
func (in *Inst) HasWideAddress() bool { return in.addressSize() == 8 }

// Repeats reports whether there is a rep, repz or repnz prefix.
func (in *Inst) Repeats() bool { return in.prefixes&prefixRepeats != 0 }

// IsWide reports whether W is set.
func (in *Inst) IsWide() bool { return in.rex&rexW != 0 }

// Locks reports whether there is a lock prefix.
func (in *Inst) Locks() bool { return in.prefixes&prefixLock != 0 }

// Mask returns the mask register that chooses elements, or zero, and whether the others keep their values.
func (in *Inst) Mask() (reg uint8, merges bool) {
	if in.Encoding != EVEX {
		return 0, false
	}
	return in.mask, in.mask != 0 && !in.zeroing
}

func (in *Inst) displacement() int64 { return in.signed(in.immAt-in.dispLen, in.dispLen) }

func (in *Inst) signed(at, size uint8) int64 {
	unused := 64 - 8*size
	return int64(binary.LittleEndian.Uint64(in.bytes[at&15:])<<unused) >> unused
}

func truncate(v uint64, size uint8) uint64 { return v & (1<<(8*size) - 1) }

func (in *Inst) operandSize() uint8 {
	switch {
	case in.rex&rexW != 0:
		return 8
	case in.prefixes&prefixData != 0:
		return 2
	}
	return 4
}

func (in *Inst) nativeSize() uint8 {
	if in.long {
		return 8
	}
	return 4
}

// StackSize returns how many bytes a push or a pop moves.
func (in *Inst) StackSize() uint8 {
	if in.operandSize() == 2 {
		return 2
	}
	return in.nativeSize()
}

func (in *Inst) addressSize() uint8 {
	if in.prefixes&prefixAddr != 0 {
		return in.nativeSize() / 2
	}
	return in.nativeSize()
}

// VectorSize returns the bytes in a whole vector.
func (in *Inst) VectorSize() uint8 { return in.bytesIn('x') }
