// Package spell words the parts of a listing that read the same in every view: instructions, their targets,
// source positions, branch statistics, numbers and padding. What it appends is safe to show on a terminal.
package spell

import (
	"path/filepath"
	"strconv"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/printable"
	"github.com/hotasm/hotasm/internal/resolve"
	"github.com/hotasm/hotasm/internal/short"
)

// Asm is a way to write instructions.
type Asm struct {
	// Pad lines operands up as objdump does; otherwise one space follows the mnemonic.
	Pad bool
	// Labels writes a jump within the function as the bare label of its destination.
	Labels bool
	// Offsets makes labels count from the start of the function.
	Offsets bool
	// Short, if set, shortens the names of targets.
	Short *Names
	// Constants leaves out a nameless operand's address where a [listing.Constant] will follow.
	Constants bool
}

// Append appends instruction i with its target named.
func (a Asm) Append(dst []byte, f *listing.Function, i int) []byte {
	const operandColumn = "       "
	in := &f.Insts[i]
	mnemonic, operands := f.Text(i)
	dst = append(dst, mnemonic...)
	if len(operands) > 0 || in.Ref == disasm.Branch {
		if a.Pad && len(mnemonic) < len(operandColumn) {
			dst = append(dst, operandColumn[len(mnemonic):]...)
		} else {
			dst = append(dst, ' ')
		}
		dst = append(dst, operands...)
	}
	if in.Ref == disasm.NoRef {
		return dst
	}
	target := f.Target(i)
	local := f.Holds(in.Target)
	if in.Ref == disasm.Branch && local && a.Labels && in.Flow == disasm.Jump {
		return a.AppendLabel(dst, f, target.Addr)
	}
	if a.Short != nil && local && in.Flow == disasm.Jump {
		return AppendHex(dst, target.Addr)
	}
	if a.Short != nil && target.Name != "" {
		target.Name = a.Short.Target(f.Image, target)
	}
	switch {
	case a.Constants && target.Name == "" && f.Remark(i, listing.ConstantRemark) != nil:
		return dst
	case in.Ref == disasm.Operand && a.Short != nil && target.Name != "":
		return AppendTarget(append(dst, "  # "...), target)
	case in.Ref == disasm.Operand:
		dst = append(dst, "  # "...)
	case target.Name != "" && target.Offset == 0 && (!local || in.Flow == disasm.Call):
		return printable.Append(dst, target.Name)
	}
	dst = AppendHex(dst, target.Addr)
	if target.Name != "" {
		dst = append(AppendTarget(append(dst, " <"...), target), '>')
	}
	return dst
}

// AppendLabel appends the label of an address in the function.
func (a Asm) AppendLabel(dst []byte, f *listing.Function, addr disasm.Addr) []byte {
	if a.Offsets {
		addr -= f.Addr
	}
	return AppendHex(dst, addr)
}

// AppendTarget appends name+0xoffset, or the address of a target that has no name.
func AppendTarget(dst []byte, t resolve.Target) []byte {
	if t.Name == "" {
		return AppendHex(append(dst, "0x"...), t.Addr)
	}
	dst = printable.Append(dst, t.Name)
	if t.Offset != 0 {
		dst = AppendHex(append(dst, "+0x"...), t.Offset)
	}
	return dst
}

// Path returns a file's path, or unless full is set, its last element.
func Path(path string, full bool) string {
	if !full {
		path = filepath.Base(path)
	}
	return printable.String(path)
}

// AppendPosition appends file:line.
func AppendPosition(dst []byte, frame *listing.SourceFrame, fullPath bool) []byte {
	if frame.File == nil {
		return append(dst, "??:0"...)
	}
	dst = append(dst, Path(frame.File.Path, fullPath)...)
	return strconv.AppendUint(append(dst, ':'), uint64(frame.Line), 10)
}

// AppendOrigin appends where a line is, and for an inlined one, in what.
func AppendOrigin(dst []byte, frame *listing.SourceFrame, fullPath bool) []byte {
	if frame.Library {
		return append(append(dst, "library code: "...), scopeName(frame)...)
	}
	dst = AppendPosition(dst, frame, fullPath)
	if frame.Caller != nil {
		dst = printable.Append(append(dst, " inlined "...), frame.Scope.Name)
	}
	return dst
}

// AppendShortOrigin is [AppendOrigin] with a short name.
func AppendShortOrigin(dst []byte, frame *listing.SourceFrame, fullPath bool) []byte {
	if frame.Library || frame.Caller == nil {
		return AppendOrigin(dst, frame, fullPath)
	}
	return append(append(AppendPosition(dst, frame, fullPath), " inlined "...), scopeName(frame)...)
}

// scopeName returns the short name of the function that a line belongs to.
func scopeName(frame *listing.SourceFrame) string { return short.Alone(frame.Scope.Name) }

// Title returns the name of an entry, which may stand for inlined copies.
func Title(e *listing.Entry) string { return printable.String(e.Title()) }
