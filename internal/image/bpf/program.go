package bpf

import (
	"encoding/binary"
	"errors"
	"fmt"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/image"
)

// ID is the kernel's number for a loaded program.
type ID uint32

// Tag is the kernel's hash of a function's BPF instructions.
type Tag [8]byte

// Program is a loaded program as the kernel describes it.
type Program struct {
	ID    ID
	BTFID uint32 // zero if it was loaded without BTF
	// Functions holds the main function and then the subprograms. It is empty if the program was interpreted, or
	// if its code was hidden from whoever asked.
	Functions []Function

	name string
	tag  Tag
	// source decodes the lines and the functions' names.
	source func() *source
	table  func() *image.Table
}

// Function is the machine code of a program's main function, or of a subprogram.
type Function struct {
	Addr disasm.Addr
	Code []byte

	tag    Tag
	typeID uint32 // in the BTF
}

// Offsets in struct bpf_prog_info. Older kernels and recorders have a shorter one.
const (
	infoID    = 4
	infoTag   = 8
	infoName  = 64
	infoBTFID = 128
	infoSize  = 192 // up to the last field that is read here
)

// array says where struct bpf_prog_info describes one of the arrays that go with it.
type array struct {
	bit     uint // in the mask of the arrays that a recording holds
	pointer int  // in a recording, this field is an offset in the data after the struct
	count   int
	stride  int // the field with the size of an element, or zero if that is fixed
	size    int // the size of an element, or of the part of it that is read here
}

var (
	jitedInsns = array{bit: 0, pointer: 24, count: 16, size: 1}
	jitedAddrs = array{bit: 3, pointer: 112, count: 104, size: 8}
	jitedLens  = array{bit: 4, pointer: 120, count: 108, size: 4}
	funcInfo   = array{bit: 5, pointer: 136, count: 144, stride: 132, size: 8}
	lineInfo   = array{bit: 6, pointer: 152, count: 148, stride: 172, size: 16}
	jitedLines = array{bit: 7, pointer: 160, count: 168, stride: 176, size: 8}
	progTags   = array{bit: 8, pointer: 184, count: 180, size: 8}
)

// description is a struct bpf_prog_info with its arrays, in the form that a recording holds.
type description struct {
	order  binary.ByteOrder
	arrays uint64 // a bit for each array that is present
	info   []byte
	data   []byte
}

// elements is an array whose elements may be longer than the part that is known here.
type elements struct {
	data      []byte
	n, stride int
}

func (e elements) at(i int) []byte { return e.data[i*e.stride:] }

var errDamaged = errors.New("an array lies outside its description")

func (d *description) shape(a array) (n, stride uint64) {
	n, stride = uint64(d.order.Uint32(d.info[a.count:])), uint64(a.size)
	if a.stride != 0 {
		stride = uint64(d.order.Uint32(d.info[a.stride:]))
	}
	return n, stride
}

func (d *description) elements(a array) (elements, error) {
	n, stride := d.shape(a)
	if d.arrays>>a.bit&1 == 0 || n == 0 {
		return elements{}, nil
	}
	at, size := d.order.Uint64(d.info[a.pointer:]), uint64(len(d.data))
	if stride < uint64(a.size) || at > size || n*stride > size-at {
		return elements{}, errDamaged
	}
	return elements{d.data[at:][:n*stride], int(n), int(stride)}, nil
}

// Parse reads an entry of a recording's list of programs, whose memory the program then shares. saved returns the
// BTF of an id, or nil, and is called when names or lines are first wanted.
func Parse(entry []byte, order binary.ByteOrder, saved func(id uint32) []byte) (*Program, error) {
	const header = 16 // the lengths of the info and the data, and the set of arrays
	if len(entry) < header || uint64(order.Uint32(entry)) > uint64(len(entry)-header) {
		return nil, errors.New("the description of a BPF program is cut short")
	}
	rest, infoLen := entry[header:], order.Uint32(entry)
	return description{order, order.Uint64(entry[8:]), rest[:infoLen], rest[infoLen:]}.parse(func(id uint32) (types, error) {
		data := saved(id)
		if data == nil {
			return types{}, errors.New("was not saved")
		}
		spec, err := parseBTF(data)
		if err != nil {
			return types{}, fmt.Errorf("is damaged: %w", err)
		}
		return spec, nil
	})
}

// parse reads a description. An error from loadBTF ends a sentence about that BTF.
func (d description) parse(loadBTF func(id uint32) (types, error)) (*Program, error) {
	info := make([]byte, infoSize)
	copy(info, d.info)
	d.info = info
	p := &Program{
		ID:    ID(d.order.Uint32(info[infoID:])),
		BTFID: d.order.Uint32(info[infoBTFID:]),
		name:  unix.ByteSliceToString(info[infoName:][:16]),
		tag:   Tag(info[infoTag:]),
	}
	p.source = sync.OnceValue(func() *source { return p.readSource(&d, loadBTF) })
	p.table = sync.OnceValue(p.symbols)
	if err := p.readFunctions(&d); err != nil {
		return nil, fmt.Errorf("BPF program %d is damaged: %w", p.ID, err)
	}
	return p, nil
}

// readFunctions cuts up the code, in which the functions lie end to end wherever they were in memory.
func (p *Program) readFunctions(d *description) error {
	code, err1 := d.elements(jitedInsns)
	addrs, err2 := d.elements(jitedAddrs)
	lens, err3 := d.elements(jitedLens)
	if err1 != nil || err2 != nil || err3 != nil {
		return errDamaged
	}
	if code.n == 0 {
		return nil
	}
	// These only add names, so the code is of use without them.
	infos, _ := d.elements(funcInfo)
	tags, _ := d.elements(progTags)
	rest := code.data
	for i := range min(addrs.n, lens.n) {
		size := d.order.Uint32(lens.at(i))
		f := Function{Addr: disasm.Addr(d.order.Uint64(addrs.at(i))), tag: p.tag}
		if uint64(size) > uint64(len(rest)) || f.Addr+disasm.Addr(size) < f.Addr {
			return errors.New("its functions are longer than its code")
		}
		f.Code, rest = rest[:size:size], rest[size:]
		if i < infos.n {
			f.typeID = d.order.Uint32(infos.at(i)[4:])
		}
		if i < tags.n {
			f.tag = Tag(tags.at(i))
		}
		if f.Addr != 0 && size > 0 {
			p.Functions = append(p.Functions, f)
		}
	}
	return nil
}

// end returns the first address after the function.
func (f *Function) end() disasm.Addr { return f.Addr + disasm.Addr(len(f.Code)) }
