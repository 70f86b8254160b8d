package external

import (
	"sync"

	"github.com/hotasm/hotasm/disasm"
)

// Opener makes a decoder, or returns nil if the disassembler does not know the instruction set.
type Opener func(ISA) Decoder

// Pool keeps a library's decoders for reuse. They have state, so each serves one goroutine at a time.
// The zero value is an empty pool.
type Pool struct {
	mu   sync.Mutex
	idle map[ISA][]Decoder
}

// Fill does the work of a [disasm.Backend] with the pool's decoders, and opens more as needed.
func (p *Pool) Fill(listings []*disasm.Listing, syntax disasm.Syntax, open Opener) {
	for _, l := range listings {
		for mode := range Modes(l) {
			isa := NewISA(l.Arch, mode, syntax)
			decode := p.take(isa, open)
			if decode != nil {
				Fill(l, mode, decode)
			}
			p.put(isa, decode)
		}
	}
}

// Archs returns the machines for which there is a decoder.
func (p *Pool) Archs(open Opener) []disasm.Arch {
	return Survey(func(isa ISA) bool {
		decode := p.take(isa, open)
		p.put(isa, decode)
		return decode != nil
	})
}

// take holds the lock while it opens a decoder, since libraries set up global tables at that point.
func (p *Pool) take(isa ISA, open Opener) Decoder {
	p.mu.Lock()
	defer p.mu.Unlock()
	idle := p.idle[isa]
	if len(idle) == 0 {
		return open(isa)
	}
	p.idle[isa] = idle[:len(idle)-1]
	return idle[len(idle)-1]
}

// put keeps a nil decoder too, which remembers that the instruction set is unknown.
func (p *Pool) put(isa ISA, decode Decoder) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.idle == nil {
		p.idle = make(map[ISA][]Decoder)
	}
	p.idle[isa] = append(p.idle[isa], decode)
}

// Shared is a backend's shared library, loaded at first need. The zero value is ready for use.
type Shared struct {
	pool     Pool
	loading  sync.Once
	binding  Binding
	err      error
	reported sync.Once
}

// Binding is a library that has been loaded and proved.
type Binding interface {
	Open(ISA) Decoder
	// Identify returns the library's file and version.
	Identify() (path, version string)
}

// Fill does the work of a [disasm.Backend]. A library that cannot be loaded is an error only if the user named
// its file, and then only once.
func (s *Shared) Fill(listings []*disasm.Listing, syntax disasm.Syntax, file string, load func(file string) (Binding, error)) (err error) {
	s.loading.Do(func() { s.binding, s.err = load(file) })
	if s.err == nil {
		s.pool.Fill(listings, syntax, s.binding.Open)
	} else if file != "" {
		s.reported.Do(func() { err = s.err })
	}
	return err
}

// Probe describes the library, or says why there is none.
func (s *Shared) Probe(file string, load func(file string) (Binding, error)) (disasm.Installation, error) {
	s.loading.Do(func() { s.binding, s.err = load(file) })
	if s.err != nil {
		return disasm.Installation{}, s.err
	}
	path, version := s.binding.Identify()
	return disasm.Installation{Path: path, Version: version, Archs: s.pool.Archs(s.binding.Open)}, nil
}
