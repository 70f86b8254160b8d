// Package jit reads what just-in-time compilers say of their code: jitdump files, which hold names, bytes, lines and
// times, and perf-PID.map files, which hold only names. It knows nothing of recordings or their clocks.
package jit

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"path"
	"strings"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/mapped"
)

const (
	magic            = 0x4a695444
	headerSize       = 40
	recordHeaderSize = 16
	flagCounter      = 1
	// v8Mark is what V8 leaves in the header's reserved field.
	v8Mark = 0xdeadbeef

	recordLoad      = 0
	recordMove      = 1
	recordLines     = 2
	recordUnwinding = 4

	loadSize = 40 // up to the name
	moveSize = 48
)

// ErrDamaged is part of a [Dump.Damage].
var ErrDamaged = errors.New("cut short or damaged")

// IsDump reports whether a file has the name of a jitdump. A compiler maps its dump to get that into the recording.
func IsDump(file string) bool {
	base := strings.TrimSuffix(path.Base(file), " (deleted)")
	return strings.HasPrefix(base, "jit-") && strings.HasSuffix(base, ".dump")
}

// IsInjected reports whether a file has the name that perf inject --jit gives to one function of a dump.
func IsInjected(file string) bool {
	base := path.Base(file)
	return strings.HasPrefix(base, "jitted-") && strings.HasSuffix(base, ".so")
}

// Dump is a jitdump file. It is safe for concurrent use.
type Dump struct {
	File *mapped.File
	Arch disasm.Arch
	// CounterTime says that its times come from the processor's counter, and not from CLOCK_MONOTONIC.
	CounterTime bool
	Codes       []Code
	// Damage says why the end of the file could not be read, or is nil.
	Damage error

	order binary.ByteOrder
	v8    bool
	// shifted says that the addresses in line tables are too high by elfHeaderSize.
	shifted bool
	places  []place // in the order of the file
}

// Code is one compiled function, as it was loaded.
type Code struct {
	Addr, Size uint64

	dump                       *Dump
	name, text, lines, ehFrame []byte // in the mapped file
}

// place says that from a time on, a stretch of memory held a code, or none since the code had moved away.
type place struct {
	start, end uint64
	since      uint64
	code       int32
	vacated    bool
}

// Assume gives the dump an architecture if its header names none, as in Python 3.13.0. Call it before first use.
func (d *Dump) Assume(arch disasm.Arch) {
	if d.Arch.Machine == elf.EM_NONE {
		d.Arch = arch
	}
}

// Open reads the index of a dump. Names, code and lines stay in the file until they are wanted.
func Open(file string) (*Dump, error) {
	f, err := mapped.Open(file)
	if err != nil {
		return nil, err
	}
	d := &Dump{File: f}
	if err := mapped.Guard(d.parse); err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return d, nil
}

func (d *Dump) parse() error {
	data := d.File.Data
	switch {
	case len(data) >= headerSize && binary.LittleEndian.Uint32(data) == magic:
		d.order, d.Arch.Data = binary.LittleEndian, elf.ELFDATA2LSB
	case len(data) >= headerSize && binary.BigEndian.Uint32(data) == magic:
		d.order, d.Arch.Data = binary.BigEndian, elf.ELFDATA2MSB
	default:
		return errors.New("not a jitdump file")
	}
	d.Arch.Machine = elf.Machine(d.order.Uint32(data[12:]))
	d.Arch.Class = elf.ELFCLASS64
	if m := d.Arch.Machine; m == elf.EM_386 || m == elf.EM_ARM || m == elf.EM_PPC {
		d.Arch.Class = elf.ELFCLASS32
	}
	d.v8 = d.order.Uint32(data[16:]) == v8Mark
	d.CounterTime = d.order.Uint64(data[32:])&flagCounter != 0

	p := parser{Dump: d, byIndex: make(map[uint64]int32), lines: make(map[uint64][]byte)}
	for at := max(headerSize, uint64(d.order.Uint32(data[8:]))); at < uint64(len(data)); {
		rest := data[at:]
		size := uint64(0)
		if len(rest) >= recordHeaderSize {
			size = uint64(d.order.Uint32(rest[4:]))
		}
		if size < recordHeaderSize || size > uint64(len(rest)) || !p.record(d.order.Uint32(rest), d.order.Uint64(rest[8:]), rest[recordHeaderSize:size]) {
			d.Damage = fmt.Errorf("%s is %w at offset %#x; let the program exit by itself", d.File.Path, ErrDamaged, at)
			break
		}
		at += size
	}
	d.shifted = d.v8 || d.looksShifted()
	return nil
}

// looksShifted recognises the line tables of LLVM, whose header has no mark. A table starts at or soon after its
// function's first byte, so only in these does every one start past an ELF header, and some exactly there.
func (d *Dump) looksShifted() (shifted bool) {
	for i := range d.Codes {
		c := &d.Codes[i]
		if len(c.lines) < 8+entrySize {
			continue
		}
		first := d.order.Uint64(c.lines[8:]) - c.Addr
		if first < elfHeaderSize {
			return false
		}
		shifted = shifted || first == elfHeaderSize
	}
	return shifted
}

type parser struct {
	*Dump
	byIndex   map[uint64]int32  // by the compiler's number for a code
	lines     map[uint64][]byte // by address, the tables whose code is yet to come
	unwinding []byte            // the .eh_frame of the next code
}

// record reports false for one that is too short.
func (p *parser) record(kind uint32, time uint64, body []byte) bool {
	word := func(i int) uint64 { return p.order.Uint64(body[8*i:]) }
	switch kind {
	case recordLoad:
		if len(body) < loadSize {
			return false
		}
		addr, size, index := word(2), word(3), word(4)
		name, text, ok := bytes.Cut(body[loadSize:], []byte{0})
		if !ok || size > math.MaxUint64-addr {
			return false
		}
		if size > uint64(len(text)) {
			text = nil // a compiler may leave the bytes out
		}
		code := int32(len(p.Codes))
		p.Codes = append(p.Codes, Code{addr, size, p.Dump, name, text[:min(size, uint64(len(text)))], p.lines[addr], p.unwinding})
		p.unwinding = nil
		p.places = append(p.places, place{start: addr, end: addr + size, since: time, code: code})
		p.byIndex[index] = code
		delete(p.lines, addr)
	case recordMove:
		if len(body) < moveSize {
			return false
		}
		from, to := word(2), word(3)
		if code, ok := p.byIndex[word(5)]; ok && p.Codes[code].Size <= math.MaxUint64-max(from, to) {
			size := p.Codes[code].Size
			p.places = append(p.places, place{from, from + size, time, code, true}, place{to, to + size, time, code, false})
		}
	case recordLines:
		if len(body) < 16 {
			return false
		}
		p.lines[word(0)] = body[8:]
	case recordUnwinding:
		p.unwinding = p.ehFrame(body)
	}
	return true
}
