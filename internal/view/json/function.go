package json

import (
	"encoding/hex"
	"strings"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/resolve"
	"github.com/hotasm/hotasm/internal/view/spell"
)

func (d *document) appendFunction(dst []byte, f *listing.Function) []byte {
	dst = AppendString(append(dst, `{"name":`...), f.Name())
	if f.Symbol.Name != f.Name() && f.Symbol.Name != "" {
		dst = AppendString(append(dst, `,"symbol":`...), f.Symbol.Name)
	}
	dst = AppendKnown(dst, `,"inlined":`, f.Inlined)
	dst = AppendString(append(dst, `,"image":`...), f.Image.Name)
	dst = AppendAddress(append(dst, `,"address":`...), f.Addr)
	dst = d.appendPeriods(d.appendSamples(dst, `,"samples":`, f.Costs), f.Costs)
	if d.catalog.Children {
		dst = d.appendSamples(dst, `,"total":`, f.Total)
	}
	if len(f.Warnings) > 0 {
		dst = AppendList(append(dst, `,"warnings":`...), f.Warnings, AppendString)
	}
	if d.LineSums && len(f.Frames) > 0 {
		dst = AppendList(append(dst, `,"lines":`...), f.HotLines(nil), func(dst []byte, line *listing.SourceFrame) []byte {
			dst = d.appendSamples(appendFrame(dst, f, line), `,"samples":`, line.Costs)
			if line.Under != nil {
				dst = d.appendSamples(dst, `,"children":`, line.Under)
			}
			return append(dst, '}')
		})
	}

	if d.catalog.Hot {
		dst = d.appendHotFunction(dst, f)
	}
	dst = append(dst, `,"instructions":[`...)
	separator := "\n"
	var text []byte
	var last *listing.SourceFrame
	var lastFrames []byte // a run of instructions shares its frames
	for _, region := range f.Regions {
		for i := region.First; i < region.End; i++ {
			dst = keepAhead(dst)
			text = spell.Asm{}.Append(text[:0], f, i)
			dst = d.appendInstruction(append(dst, separator...), f, i, text)
			if frame := f.Frame(i); frame != nil && d.Frames {
				if frame != last {
					last, lastFrames = frame, appendFrames(lastFrames[:0], f, frame)
				}
				dst = append(dst, lastFrames...)
			}
			dst, separator = append(dst, '}'), ",\n"
		}
	}
	return append(dst, "]}"...)
}

// keepAhead doubles the room of a long text that is about to run out, which append would grow by a quarter at a time.
func keepAhead(dst []byte) []byte {
	const long, margin = 1 << 20, 4 << 10
	if len(dst) < long || cap(dst)-len(dst) > margin {
		return dst
	}
	return append(make([]byte, 0, 2*cap(dst)), dst...)
}

// appendInstruction leaves the object open.
func (d *document) appendInstruction(dst []byte, f *listing.Function, i int, text []byte) []byte {
	in, stats := &f.Insts[i], f.Stats(i)
	dst = AppendAddress(append(dst, `{"address":`...), in.Addr)
	dst = hex.AppendEncode(append(dst, `,"bytes":"`...), f.Encoding(i))
	dst = AppendString(append(dst, `","text":`...), text)
	dst = AppendString(append(dst, `,"backend":`...), f.Backend(i))
	dst = d.appendSamples(dst, `,"samples":`, stats.Costs)
	if stats.Costs != nil {
		dst = d.appendPeriods(dst, stats.Costs)
	}
	if stats.Under != nil {
		dst = d.appendSamples(dst, `,"children":`, stats.Under)
	}
	if in.Ref != disasm.NoRef {
		dst = append(appendTarget(append(dst, `,"target":`...), f.Target(i)), '}')
	}
	for remark := range f.Remarks(i, d.remarks...) {
		switch r := remark.(type) {
		case listing.DataUse:
			if r.Type != nil {
				dst = appendData(dst, r.Access)
			}
		case *listing.BranchStats:
			dst = appendBranch(dst, in, r)
		}
	}
	if d.catalog.Hot {
		dst = d.appendHotInstruction(dst, f, i)
	}
	return dst
}

// appendTarget leaves the object open.
func appendTarget(dst []byte, t resolve.Target) []byte {
	dst = AppendAddress(append(dst, `{"address":`...), t.Addr)
	if t.Name != "" {
		var name [128]byte
		dst = AppendString(append(dst, `,"name":`...), spell.AppendTarget(name[:0], t))
	}
	return dst
}

func appendBranch(dst []byte, in *disasm.Inst, stats *listing.BranchStats) []byte {
	if stats.Runs > 0 {
		dst = spell.AppendDecimal(dst, `,"runs":`, stats.Runs)
	}
	if stats.Taken > 0 || in.Flow != disasm.Next {
		dst = spell.AppendDecimal(spell.AppendDecimal(dst, `,"taken":`, stats.Taken), `,"mispredicted":`, stats.Mispredicted)
	}
	if percent, ok := stats.TakenPercent(); ok {
		dst = appendFigure(dst, `,"taken_percent":`, percent)
	}
	if cycles, ipc, ok := stats.Timing(); ok {
		dst = appendFigure(appendFigure(dst, `,"cycles":`, cycles), `,"ipc":`, ipc)
	}
	if len(stats.Targets) > 0 {
		dst = AppendList(append(dst, `,"targets":`...), stats.Targets, func(dst []byte, t listing.BranchTarget) []byte {
			return append(spell.AppendDecimal(appendTarget(dst, t.Target), `,"taken":`, t.Count), '}')
		})
	}
	return dst
}

func appendFrames(dst []byte, f *listing.Function, innermost *listing.SourceFrame) []byte {
	dst = append(dst, `,"frames":[`...)
	for frame := innermost; frame != nil; frame = frame.Caller {
		dst = append(appendFrame(dst, f, frame), "},"...)
	}
	dst[len(dst)-1] = ']'
	return dst
}

// appendFrame leaves the object open.
func appendFrame(dst []byte, f *listing.Function, frame *listing.SourceFrame) []byte {
	dst = AppendString(append(dst, `{"function":`...), f.FrameName(frame))
	if frame.File != nil {
		dst = AppendString(append(dst, `,"file":`...), frame.File.Path)
	}
	if frame.Line != 0 {
		dst = spell.AppendDecimal(dst, `,"line":`, uint64(frame.Line))
	}
	if text := strings.TrimSpace(frame.Text); text != "" {
		dst = AppendString(append(dst, `,"source":`...), text)
	}
	return dst
}
