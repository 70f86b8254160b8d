package table

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"strconv"

	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/internal/report"
	"github.com/hotasm/hotasm/internal/view/json"
	"github.com/hotasm/hotasm/internal/view/spell"
)

// WriteJSON prints a report whose events are all in one table, and the reasons for what it could not name.
//
//nolint:errcheck // the buffer keeps its first error for Flush
func WriteJSON(w io.Writer, r *report.Report) error {
	out, t := bufio.NewWriterSize(w, bufferSize), new(report.Table)
	if len(r.Tables) > 0 {
		t = r.Tables[0]
	}
	text := json.AppendList([]byte(`{"schema":1,"events":`), t.Events, json.AppendEvent)
	out.Write(append(spell.AppendDecimal(text, `,"lost":`, r.Lost), `,"rows":[`...))
	for i, row := range t.Rows[:t.Shown] {
		if i > 0 {
			out.WriteByte(',')
		}
		out.Write(appendRow(append(out.AvailableBuffer(), '\n'), r, row))
	}
	text = json.AppendList([]byte("\n],\"unresolved\":"), r.Misses, func(dst []byte, m profile.Miss) []byte {
		dst = json.AppendString(append(dst, `{"image":`...), m.Image)
		return append(json.AppendKnown(spell.AppendDecimal(dst, `,"samples":`, m.Costs.Samples()), `,"reason":`, m.Reason), '}')
	})
	out.Write(append(text, "}\n"...))
	return out.Flush()
}

func appendRow(dst []byte, r *report.Report, row *report.Row) []byte {
	samples := func(dst []byte, t profile.Cost) []byte { return strconv.AppendUint(dst, t.Samples, 10) }
	period := func(dst []byte, t profile.Cost) []byte { return strconv.AppendUint(dst, t.Period, 10) }
	dst = json.AppendList(append(dst, `{"samples":`...), row.Self, samples)
	dst = json.AppendList(append(dst, `,"period":`...), row.Self, period)
	if r.Children {
		dst = json.AppendList(append(dst, `,"total":`...), row.Total, samples)
		dst = json.AppendList(append(dst, `,"total_period":`...), row.Total, period)
	}
	has := r.Has
	dst = json.AppendKnown(dst, `,"comm":`, row.Comm)
	if has(report.TGID) {
		dst = json.AppendKnown(appendKnownID(dst, `,"pid":`, row.PID), `,"process":`, row.ProcessName)
	}
	if has(report.PID, report.TID) {
		dst = json.AppendKnown(appendKnownID(dst, `,"tid":`, row.TID), `,"thread":`, row.ThreadName)
	}
	if has(report.Time) {
		dst = fmt.Appendf(dst, `,"time":%d.%09d`, row.Time/1e9, row.Time%1e9)
	}
	if has(report.CPU) {
		dst = appendKnownID(dst, `,"cpu":`, row.CPU)
	}
	dst = json.AppendKnown(json.AppendKnown(dst, `,"dso":`, row.Path), `,"sym":`, row.Function)
	if row.Inlined {
		dst = append(dst, `,"inlined":true`...)
	} else if has(report.Sym, report.SymOff) && !row.Listed {
		dst = json.AppendAddress(append(dst, `,"address":`...), row.Address)
	}
	if has(report.SymOff) && row.Function != "" && !row.Listed {
		dst = spell.AppendDecimal(dst, `,"symoff":`, row.Offset)
	}
	dst = json.AppendKnown(dst, `,"file":`, row.File)
	if has(report.SrcLine) && row.File != "" {
		dst = spell.AppendDecimal(dst, `,"line":`, uint64(row.Line))
	}
	dst = json.AppendKnown(json.AppendKnown(dst, `,"near":`, row.Near), `,"inline":`, row.Inline)
	if has(report.Own) {
		dst = appendOwnLine(dst, &row.Own, has(report.Sym, report.SymOff, report.SrcLine, report.SrcFile))
	}
	dst = json.AppendFlag(json.AppendKnown(dst, `,"type":`, row.Type), `,"stack":`, row.Stack)
	if has(report.TypeOff) && row.Type != "" {
		dst = json.AppendKnown(spell.AppendDecimal(dst, `,"offset":`, row.FieldOffset), `,"field":`, row.Field)
	}
	if has(report.TypeLine) && row.Type != "" {
		dst = spell.AppendDecimal(dst, `,"cache_line":`, row.CacheLine)
	}
	return append(dst, '}')
}

// appendOwnLine appends the fields of an own line, in an object of their own if other keys have taken their names.
func appendOwnLine(dst []byte, l *report.OwnLine, nested bool) []byte {
	fields := json.AppendKnown(nil, `,"sym":`, l.Function)
	if l.File != "" {
		fields = json.AppendString(append(fields, `,"file":`...), l.File)
		fields = spell.AppendDecimal(fields, `,"line":`, uint64(l.Line))
	}
	if !nested {
		return append(dst, fields...)
	}
	return fmt.Appendf(dst, `,"own":{%s}`, bytes.TrimPrefix(fields, []byte(",")))
}

func appendKnownID(dst []byte, key string, id int32) []byte {
	if id < 0 {
		return dst
	}
	return json.AppendID(dst, key, id)
}
