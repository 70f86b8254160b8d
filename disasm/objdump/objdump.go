// Package objdump is the [disasm.Backend] that takes its text from a program: GNU's objdump, a cross one, or
// llvm-objdump. It writes the code to a temporary file of its own, so it never needs the file that the code came
// from, nor shows that file to the program.
package objdump

import (
	"cmp"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/disasm/internal/external"
	"github.com/hotasm/hotasm/disasm/internal/llvmtarget"
)

// Backend is objdump. The zero value picks, for each architecture, the first program in PATH that knows it.
type Backend struct {
	// Program names the one program to run instead.
	Program string
	// Timeout is how long a run may take for each megabyte of code that it has begun. Zero means 20 seconds.
	Timeout time.Duration

	mu     sync.Mutex
	usable map[external.ISA][]program // what is left to try, best first
	broken map[string]bool            // by path
}

// Name returns "objdump".
func (*Backend) Name() string { return "objdump" }

// batch is the work in one instruction set.
type batch struct {
	isa      external.ISA
	listings []*disasm.Listing
}

// Fill implements [disasm.Backend]. It runs objdump once for each instruction set among the listings. A program
// that fails is reported once and not run again.
func (b *Backend) Fill(listings []*disasm.Listing, syntax disasm.Syntax) error {
	var batches []batch
	for _, l := range listings {
		for mode := range external.Modes(l) {
			isa := external.NewISA(l.Arch, mode, syntax)
			i := slices.IndexFunc(batches, func(b batch) bool { return b.isa == isa })
			if i < 0 {
				i = len(batches)
				batches = append(batches, batch{isa: isa})
			}
			batches[i].listings = append(batches[i].listings, l)
		}
	}
	var errs []error
	for _, batch := range batches {
		_, err := b.fill(batch)
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

// fill returns the program that did the work, if any did, and what went wrong with those before it.
func (b *Backend) fill(batch batch) (*program, error) {
	programs, failures := b.programs(batch.isa)
	for _, p := range programs {
		err := batch.fill(p)
		if err == nil {
			return &p, failures
		}
		failures = errors.Join(failures, b.retire(p, batch.isa, err))
	}
	return nil, failures
}

func (batch batch) fill(p program) error {
	var pieces []piece
	answers := make([]lines, len(batch.listings))
	for i, l := range batch.listings {
		answers[i].base = l.Addr
		for from, to := range external.Holes(l, batch.isa.Mode) {
			start, end := l.Insts[from].Addr, l.Insts[to-1].End()
			pieces = append(pieces, piece{start, l.Bytes[start-l.Addr : end-l.Addr], &answers[i]})
			if p.flavour == llvm && batch.isa.Mode == disasm.Thumb {
				// llvm-objdump would carry an unfinished IT block on into the next section.
				pieces = append(pieces, piece{code: []byte(strings.Repeat(external.ThumbNop, 4)), lines: new(lines)})
			}
		}
	}
	for chunk := range slices.Chunk(pieces, maxPieces) {
		if err := p.disassemble(batch.isa, chunk); err != nil {
			return err
		}
	}
	for i, l := range batch.listings {
		decode := answers[i].decode
		if p.flavour == llvm && external.IsX86(l.Arch) {
			decode = llvmtarget.X86(decode, l.Arch)
		}
		external.Fill(l, batch.isa.Mode, decode)
	}
	return nil
}

// programs returns those worth trying for an instruction set.
func (b *Backend) programs(isa external.ISA) (programs []program, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.usable == nil {
		b.usable, b.broken = make(map[external.ISA][]program), make(map[string]bool)
	}
	if _, searched := b.usable[isa]; !searched && !b.broken[b.Program] {
		b.usable[isa], err = b.search(isa)
		if err != nil {
			b.broken[b.Program] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(b.usable[isa]), func(p program) bool { return b.broken[p.path] }), err
}

func (b *Backend) search(isa external.ISA) ([]program, error) {
	timeout := cmp.Or(b.Timeout, 20*time.Second)
	if b.Program != "" {
		// The user's program can have any name, so it has to be asked what it is.
		p := program{b.Program, gnu, timeout}
		version, err := p.version()
		if err != nil {
			return nil, fmt.Errorf("%s: %w", p.path, err)
		}
		if strings.Contains(version, "LLVM") {
			p.flavour = llvm
		}
		return []program{p}, nil
	}
	var found []program
	for _, name := range candidates(isa) {
		if path, err := exec.LookPath(name); err == nil {
			p := program{path, gnu, timeout}
			if strings.HasPrefix(name, "llvm-") {
				p.flavour = llvm
			}
			found = append(found, p)
		}
	}
	return found, nil
}

// retire stops using a program, and returns the error to report unless another goroutine has had it.
func (b *Backend) retire(p program, isa external.ISA, err error) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	i := slices.Index(b.usable[isa], p)
	if i < 0 || b.broken[p.path] {
		return nil
	}
	b.usable[isa] = slices.Delete(b.usable[isa], i, i+1)
	if !errors.Is(err, errUnknownMachine) {
		b.broken[p.path] = true
		return fmt.Errorf("%s: %w", p.path, err)
	}
	if b.Program != "" {
		return fmt.Errorf("%s does not know %v code", p.path, isa.Arch)
	}
	return nil
}

// Probe tries each architecture. The path and version are those of the program for the first that works.
func (b *Backend) Probe() (disasm.Installation, error) {
	var found disasm.Installation
	var failure error
	found.Archs = external.Survey(func(isa external.ISA) bool {
		zeros := disasm.Decode(disasm.Code{Arch: isa.Arch, Bytes: make([]byte, 8)})
		p, err := b.fill(batch{isa, []*disasm.Listing{zeros}})
		if p != nil && found.Path == "" {
			found.Path = p.path
			found.Version, err = p.version()
		}
		failure = cmp.Or(failure, err)
		return p != nil
	})
	if len(found.Archs) == 0 {
		return found, cmp.Or(failure, errors.New("not installed"))
	}
	return found, nil
}
