// Package spell words the parts of a listing that read the same in every view: instructions, their targets,
// source positions, branch statistics, numbers and padding. What it appends is safe to show on a terminal.
package spell

import (
	"fmt"
	"path/filepath"
	"strconv"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/annotate"
	"github.com/hotasm/hotasm/internal/printable"
)

// Asm is a way to write instructions.
type Asm struct {
	// Pad lines operands up as objdump does; otherwise one space follows the mnemonic.
	Pad bool
	// Labels writes a jump within the function as the bare label of its destination.
	Labels bool
	// Offsets makes labels count from the start of the function.
	Offsets bool
}

// Append appends instruction i with its target named.
func (a Asm) Append(dst []byte, f *annotate.Function, i int) []byte {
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
	switch {
	case in.Ref == disasm.Operand:
		dst = append(dst, "  # "...)
	case target.Local && a.Labels && in.Flow == disasm.Jump:
		return a.AppendLabel(dst, f, target.Addr)
	case target.Name != "" && target.Offset == 0 && (!target.Local || in.Flow == disasm.Call):
		return printable.Append(dst, target.Name)
	}
	dst = AppendHex(dst, target.Addr)
	if target.Name != "" {
		dst = append(AppendTarget(append(dst, " <"...), target), '>')
	}
	return dst
}

// AppendLabel appends the label of an address in the function.
func (a Asm) AppendLabel(dst []byte, f *annotate.Function, addr disasm.Addr) []byte {
	if a.Offsets {
		addr -= f.Addr
	}
	return AppendHex(dst, addr)
}

// AppendTarget appends name+0xoffset, or the address of a target that has no name.
func AppendTarget(dst []byte, t annotate.Target) []byte {
	if t.Name == "" {
		return AppendHex(append(dst, "0x"...), t.Addr)
	}
	if dst = printable.Append(dst, t.Name); t.Offset != 0 {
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
func AppendPosition(dst []byte, frame *annotate.Frame, fullPath bool) []byte {
	if frame.File == nil {
		return append(dst, "??:0"...)
	}
	dst = append(dst, Path(frame.File.Path, fullPath)...)
	return strconv.AppendUint(append(dst, ':'), uint64(frame.Line), 10)
}

// AppendOrigin appends where a line is, and for an inlined one, in what.
func AppendOrigin(dst []byte, frame *annotate.Frame, fullPath bool) []byte {
	dst = AppendPosition(dst, frame, fullPath)
	if frame.Caller != nil {
		dst = printable.Append(append(dst, " inlined "...), frame.Scope.Name)
	}
	return dst
}

// Title returns the name of an entry, which may stand for inlined copies.
func Title(e *annotate.Entry) string {
	if e.Inlined != "" {
		return printable.String(e.Inlined + " inlined in " + e.Name())
	}
	return printable.String(e.Name())
}

// AppendBranch appends what branch stacks show of instruction i, if anything: at the start of a block how often
// it ran, and at a branch what it did.
func AppendBranch(dst []byte, f *annotate.Function, i int) []byte {
	const maxTargets = 3
	stats := f.Stats(i).Branch
	if stats == nil {
		return dst
	}
	from := len(dst)
	add := func(part string) {
		if len(dst) > from {
			dst = append(dst, ", "...)
		}
		dst = append(dst, part...)
	}
	if g := f.Graph(); stats.Runs > 0 && g.Blocks[g.BlockOf(i)].First == i {
		add(fmt.Sprintf("block ran %d×", stats.Runs))
	}
	if percent, ok := stats.TakenPercent(); ok && f.Insts[i].Conditional {
		add(fmt.Sprintf("taken %.1f%%", percent))
	} else if stats.Taken > 0 {
		add(fmt.Sprintf("taken %d×", stats.Taken))
	}
	if stats.Mispredicted > 0 {
		add(fmt.Sprintf("mispredicted %.1f%%", stats.MispredictedPercent()))
	}
	if cycles, ipc, ok := stats.Timing(); ok {
		add(fmt.Sprintf("%.1f cycles, IPC %.2f", cycles, ipc))
	}
	for _, t := range stats.Targets[:min(len(stats.Targets), maxTargets)] {
		add(fmt.Sprintf("%.0f%% to %s", 100*float64(t.Count)/float64(stats.Taken), AppendTarget(nil, t.Target)))
	}
	if more := len(stats.Targets) - maxTargets; more > 0 {
		add(fmt.Sprintf("%d more targets", more))
	}
	return dst
}

// LikelyCause marks the instruction that [annotate.Function.LikelyCause] points at.
const LikelyCause = "◀ likely cause: samples land one instruction late"
