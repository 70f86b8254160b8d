package spell

import (
	"fmt"
	"strings"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/analysis/datatype"
	"github.com/hotasm/hotasm/internal/annotate"
	"github.com/hotasm/hotasm/internal/printable"
)

// AppendData appends the type and field that instruction i touches, as perf words them, or nothing.
func AppendData(dst []byte, f *annotate.Function, i int) []byte {
	access := f.Access(i)
	switch {
	case access.Type != nil:
		dst = printable.Append(dst, access.Name())
		if field := access.Field(); field != "" {
			return fmt.Appendf(dst, " +%s (%s)", Number(access.Offset), printable.String(field))
		} else if access.Global != nil {
			return fmt.Appendf(dst, " (%s)", printable.String(access.Global.Name))
		}
	case access.Miss == datatype.StackOperation:
		return append(dst, "(stack operation)"...)
	case access.Miss == datatype.StackCanary:
		return append(dst, "(stack canary)"...)
	}
	return dst
}

// Number writes an offset or a size as C's %#x does, which leaves zero bare.
func Number(n uint64) string {
	if n == 0 {
		return "0"
	}
	return fmt.Sprintf("%#x", n)
}

// Access names a kind of access.
func Access(mode disasm.Access) string {
	return [...]string{"", disasm.Read: "read", disasm.Write: "write", disasm.Read | disasm.Write: "update"}[mode]
}

// Traffic says how a field was used: its reads, its writes and their latency.
func Traffic(t *annotate.Traffic) string {
	var parts []string
	if n := t.Reads.Samples(); n > 0 {
		parts = append(parts, fmt.Sprintf("read %d", n))
	}
	if n := t.Writes.Samples(); n > 0 {
		parts = append(parts, fmt.Sprintf("written %d", n))
	}
	if latency, ok := t.Latency(); ok {
		parts = append(parts, fmt.Sprintf("latency %.0f", latency))
	}
	return strings.Join(parts, ", ")
}

// Declarator returns a member's name, with its width if it is a bit field.
func Declarator(f *annotate.Field) string {
	switch {
	case f.Base:
		return "(base)"
	case f.BitSize > 0:
		return fmt.Sprintf("%s:%d", printable.String(f.Name), f.BitSize)
	}
	return printable.String(f.Name)
}

// SkidNote says how far the types of an event's samples can be trusted, or returns "" if they are exact.
func SkidNote(p *annotate.Profile, event int) string {
	e := p.Events[event]
	name := printable.String(e.Name)
	switch {
	case e.Total.Samples == 0:
		return ""
	case p.Shifts(event):
		return name + ": each sample that is not exact is blamed on the instruction before it, where only that one can have run (--skid=0 turns this off)"
	case e.Timer:
		return name + ": samples are blamed where they were recorded, which for a timer is mostly one instruction late"
	case e.Precise:
		return ""
	}
	return name + ": samples skid by an unknown distance, so their types are approximate; record precisely with perf mem record, or the modifier :pp"
}
