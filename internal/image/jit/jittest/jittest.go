// Package jittest writes jitdump files for tests.
package jittest

import (
	"debug/elf"
	"encoding/binary"
	"os"
	"path/filepath"
	"testing"
)

// Dump is a jitdump that is being built.
type Dump struct {
	Bytes []byte
	order binary.ByteOrder
	codes uint64
}

// Header holds the choices in a dump's header.
type Header struct {
	BigEndian   bool // makes it a dump of s390x, not x86-64
	CounterTime bool
	V8          bool
}

// New starts a dump.
func New(h Header) *Dump {
	d, machine := &Dump{order: binary.LittleEndian}, elf.EM_X86_64
	if h.BigEndian {
		d.order, machine = binary.BigEndian, elf.EM_S390
	}
	var reserved uint32
	if h.V8 {
		reserved = 0xdeadbeef
	}
	var flags uint64
	if h.CounterTime {
		flags = 1
	}
	d.Bytes = d.encode([]uint32{0x4a695444, 1, 40, uint32(machine), reserved, 1}, []uint64{0, flags})
	return d
}

func (d *Dump) encode(values ...any) (b []byte) {
	for _, v := range values {
		b, _ = binary.Append(b, d.order, v)
	}
	return b
}

func (d *Dump) record(kind uint32, time uint64, body []byte) {
	d.Bytes = append(d.Bytes, d.encode(kind, uint32(16+len(body)), time, body)...)
}

// Load adds a function, and returns its number.
func (d *Dump) Load(time, addr uint64, name string, code []byte) uint64 {
	d.codes++
	d.record(0, time, d.encode([]uint64{0, addr, addr, uint64(len(code)), d.codes}, []byte(name+"\x00"), code))
	return d.codes
}

// Unwinding adds the .eh_frame of the function that is loaded next, and a header of zeros.
func (d *Dump) Unwinding(ehFrame []byte) {
	const headerSize = 20
	size := uint64(len(ehFrame) + headerSize)
	d.record(4, 0, d.encode([]uint64{size, headerSize, size}, ehFrame, make([]byte, headerSize)))
}

// Move moves a function.
func (d *Dump) Move(time, code, from, to, size uint64) {
	d.record(1, time, d.encode([]uint64{0, to, from, to, size, code}))
}

// Line is an entry of a line table.
type Line struct {
	Addr uint64
	Line uint32
	File string
}

// Lines adds the line table of the function that is loaded next at an address.
func (d *Dump) Lines(addr uint64, lines ...Line) {
	body := d.encode(addr, uint64(len(lines)))
	for _, l := range lines {
		body = append(body, d.encode(l.Addr, l.Line, uint32(0), []byte(l.File+"\x00"))...)
	}
	d.record(2, 0, body)
}

// Save writes the dump as jit-1.dump in a new directory, and returns its path.
func (d *Dump) Save(t testing.TB) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "jit-1.dump")
	if err := os.WriteFile(path, d.Bytes, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}
