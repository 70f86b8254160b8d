package disasm

import (
	"debug/elf"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
)

// Backend turns instructions into text.
type Backend interface {
	// Name is what users call the backend.
	Name() string
	// Fill calls [Listing.SetText] for each instruction that has no text, is not data, and that the backend is
	// sure of; it must agree with the instruction's length. Declining is no error, and neither is being absent
	// from the machine. Fill may be called from several goroutines, each with its own listings.
	Fill(listings []*Listing, syntax Syntax) error
}

// Installation describes the library or program behind a backend.
type Installation struct {
	Path, Version string
	Archs         []Arch // which of the machines that Linux commonly runs on it decodes
}

// Raw is what [Listing.Backend] reports for data, and for instructions that every backend declined.
const Raw = "raw"

// Chain is an order of backends to try for each instruction.
type Chain struct {
	Backends []Backend
	Syntax   Syntax
}

// Fill gives every instruction text. A backend is called only if some instruction still needs it, so one that
// is costly to start stays unloaded; give it many listings at once. The error tells of backends that failed,
// and the listings are complete in spite of it.
func (c Chain) Fill(listings ...*Listing) error {
	var errs []error
	open := slices.DeleteFunc(slices.Clone(listings), (*Listing).complete)
	for _, backend := range c.Backends {
		if len(open) == 0 {
			break
		}
		for _, l := range open {
			l.backends = append(l.backends, backend.Name())
			l.text = slices.Grow(l.text, max(0, 24*len(l.Insts)-len(l.text)))
		}
		if err := backend.Fill(open, c.Syntax); err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", backend.Name(), err))
		}
		open = slices.DeleteFunc(open, (*Listing).complete)
	}
	for _, l := range listings {
		l.fillRaw()
	}
	return errors.Join(errs...)
}

func (l *Listing) complete() bool {
	if l.described == len(l.Insts) {
		return true
	}
	for i := range l.Insts {
		if in := &l.Insts[i]; !in.HasText() && in.Mode != Data {
			return false
		}
	}
	return true
}

// fillRaw writes what has no text as the assembler directive that would produce its bytes.
func (l *Listing) fillRaw() {
	if l.described == len(l.Insts) {
		return
	}
	directive := ".word"
	if l.Arch.Machine == elf.EM_PPC64 || l.Arch.Machine == elf.EM_S390 {
		directive = ".long" // their assemblers' word is two bytes
	}
	var text []byte
	for i := range l.Insts {
		in := &l.Insts[i]
		if in.HasText() {
			continue
		}
		if text == nil {
			l.backends = append(l.backends, Raw)
		}
		enc := l.Encoding(i)
		if in.isData() && len(enc) == 4 && l.Arch.alignment(Native) > 1 { // a word on x86 is two bytes
			var word [4]byte
			binary.BigEndian.PutUint32(word[:], l.Arch.ByteOrder().Uint32(enc))
			text = hex.AppendEncode(append(append(text[:0], directive...), "\t0x"...), word[:])
		} else {
			text = fmt.Appendf(text[:0], ".byte\t%#02x", enc[0])
			for _, b := range enc[1:] {
				text = fmt.Appendf(text, ",%#02x", b)
			}
		}
		if in.Ref == Branch {
			text = append(text, " # "...)
		}
		l.SetText(i, text)
	}
}
