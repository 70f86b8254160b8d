package spell

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/hotasm/hotasm/internal/analysis/datatype"
	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/printable"
	"github.com/hotasm/hotasm/internal/short"
)

// AppendRemark appends a remark on an instruction. A loop's share is for the view to word, with its other figures.
func AppendRemark(dst []byte, remark listing.Remark, fullPaths bool) []byte {
	switch r := remark.(type) {
	case listing.DataUse:
		return appendData(dst, r.Access)
	case *listing.BranchStats:
		return appendBranch(dst, r)
	case listing.Constant:
		return appendConstant(dst, r)
	case listing.DeadEnd:
		return append(append(dst, "→ "...), lastWord(r.Callee)...)
	case listing.Cause:
		if r.Branch {
			return append(dst, "◀ likely cause: mispredicted, so samples land where it goes"...)
		}
		return append(dst, "◀ likely cause: samples land one instruction late"...)
	case *listing.Finding:
		return appendFinding(dst, r)
	case listing.Position:
		return AppendPosition(dst, r.SourceFrame, fullPaths)
	case listing.Backend:
		return append(dst, "["+r+"]"...)
	}
	return dst
}

// lastWord returns a library function's name without its namespaces and its stub's suffix.
func lastWord(name string) string {
	name = short.Alone(strings.TrimSuffix(name, "@plt"))
	name, _, _ = strings.Cut(name, "<")
	name = strings.TrimSuffix(name, "::")
	return name[strings.LastIndexByte(name, ':')+1:]
}

func appendConstant(dst []byte, c listing.Constant) []byte {
	const longest, mostLanes = 40, 4
	var lanes []string
	for _, value := range c.Floats {
		bits := 64
		if c.Single {
			bits = 32
		}
		lane := strconv.FormatFloat(value, 'g', -1, bits)
		if !strings.ContainsAny(lane, ".eIN") {
			lane += ".0"
		}
		lanes = append(lanes, lane)
	}
	for _, value := range c.Integers {
		lanes = append(lanes, Number(value))
	}
	if len(lanes) > mostLanes {
		lanes = append(lanes[:mostLanes], "…")
	}
	switch text := []rune(c.Text); {
	case len(lanes) == 1:
		return append(dst, lanes[0]...)
	case len(lanes) > 1:
		return append(dst, "{"+strings.Join(lanes, ", ")+"}"...)
	case c.Cut || len(text) > longest:
		return append(strconv.AppendQuote(dst, string(text[:min(len(text), longest)])), "…"...)
	}
	return strconv.AppendQuote(dst, c.Text)
}

// appendData words a type and a field as perf does.
func appendData(dst []byte, access *datatype.Access) []byte {
	switch access.Miss {
	case datatype.StackOperation:
		return append(dst, "(stack operation)"...)
	case datatype.StackCanary:
		return append(dst, "(stack canary)"...)
	}
	dst = printable.Append(dst, access.Name())
	if field := access.Field(); field != "" {
		return fmt.Appendf(dst, " +%s (%s)", Number(access.Offset), printable.String(field))
	}
	if access.Global != nil {
		return fmt.Appendf(dst, " (%s)", printable.String(access.Global.Name))
	}
	return dst
}

// appendBranch says, at the start of a block, how often it ran, and at a branch what it did. Elsewhere it says nothing.
func appendBranch(dst []byte, stats *listing.BranchStats) []byte {
	const maxTargets = 3
	var parts []string
	if stats.Runs > 0 && stats.StartsBlock {
		parts = append(parts, fmt.Sprintf("block ran %d×", stats.Runs))
	}
	if percent, ok := stats.TakenPercent(); ok {
		parts = append(parts, fmt.Sprintf("taken %.1f%%", percent))
	} else if stats.Taken > 0 {
		parts = append(parts, fmt.Sprintf("taken %d×", stats.Taken))
	}
	if stats.Mispredicted > 0 {
		parts = append(parts, fmt.Sprintf("mispredicted %.1f%%", stats.MispredictedPercent()))
	}
	if cycles, ipc, ok := stats.Timing(); ok {
		parts = append(parts, fmt.Sprintf("%.1f cycles, IPC %.2f", cycles, ipc))
	}
	for _, t := range stats.Targets[:min(len(stats.Targets), maxTargets)] {
		parts = append(parts, fmt.Sprintf("%.0f%% to %s", 100*float64(t.Count)/float64(stats.Taken), AppendTarget(nil, t.Target)))
	}
	if more := len(stats.Targets) - maxTargets; more > 0 {
		parts = append(parts, fmt.Sprintf("%d more targets", more))
	}
	return append(dst, strings.Join(parts, ", ")...)
}
