// Package libasm is the [disasm.Backend] that takes its text from elfutils, which knows x86 without AVX or
// BMI in AT&T syntax, 64-bit RISC-V and BPF.
//
// No shared library of elfutils exports what the disassembler needs, so it is linked in, with cgo, and only
// under the libasm build tag. It is under the LGPL. In any other build the backend declines everything.
package libasm

import (
	"errors"
	"fmt"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/disasm/internal/external"
)

// Backend is elfutils' disassembler. The zero value is ready for use.
type Backend struct {
	pool external.Pool
}

// Name returns "libasm".
func (*Backend) Name() string { return "libasm" }

// Fill implements [disasm.Backend].
func (b *Backend) Fill(listings []*disasm.Listing, syntax disasm.Syntax) error {
	if linked {
		b.pool.Fill(listings, syntax, open)
	}
	return nil
}

// Probe describes the library that was linked in.
func (b *Backend) Probe() (disasm.Installation, error) {
	if !linked {
		return disasm.Installation{}, fmt.Errorf("not in this build: %w", errors.ErrUnsupported)
	}
	return disasm.Installation{Version: version(), Archs: b.pool.Archs(open)}, nil
}
