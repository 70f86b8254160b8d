package spell

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/printable"
	"github.com/hotasm/hotasm/internal/profile"
)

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

// Traffic says how a field was used: its reads, its writes and their latency. Events side by side have a count each.
func Traffic(t *listing.Traffic, events ...int) string {
	var parts []string
	add := func(verb string, costs profile.Costs) {
		if slices.ContainsFunc(events, func(event int) bool { return costs.At(event).Samples > 0 }) {
			var counts []string
			for _, event := range events {
				counts = append(counts, strconv.FormatUint(costs.At(event).Samples, 10))
			}
			parts = append(parts, verb+" "+strings.Join(counts, "/"))
		}
	}
	add("read", t.Reads)
	add("written", t.Writes)
	if latency, ok := t.Latency(events...); ok {
		parts = append(parts, fmt.Sprintf("latency %.0f", latency))
	}
	return strings.Join(parts, ", ")
}

// Declarator returns a member's name, with its width if it is a bit field.
func Declarator(f *listing.Field) string {
	switch {
	case f.Base:
		return "(base)"
	case f.BitSize > 0:
		return fmt.Sprintf("%s:%d", printable.String(f.Name), f.BitSize)
	}
	return printable.String(f.Name)
}

// SkidNote says how far the types of an event's samples can be trusted, or returns "" if they are exact.
func SkidNote(p *listing.Catalog, event int) string {
	e := p.Events[event]
	name := printable.String(e.Name)
	switch {
	case e.Total.Samples == 0:
		return ""
	case p.Shifts(event):
		return name + ": each sample that is not exact is blamed on the instruction before it, where only that one can have run (--skid=0 turns this off)"
	case e.Timer():
		return name + ": samples are blamed where they were recorded, which for a timer is mostly one instruction late"
	case e.Precise():
		return ""
	}
	return name + ": samples skid by an unknown distance, so their types are approximate; record precisely with perf mem record, or the modifier :pp"
}
