package table

import (
	"bufio"
	"io"
	"strconv"

	"github.com/hotasm/hotasm/internal/profile"
	"github.com/hotasm/hotasm/internal/report"
	"github.com/hotasm/hotasm/internal/symbolize"
	"github.com/hotasm/hotasm/internal/view/json"
)

// WriteJSON prints a report whose events are all in one table, and the reasons for what it could not name.
func WriteJSON(w io.Writer, r *report.Report, misses []symbolize.Miss) error {
	out, t := bufio.NewWriterSize(w, bufferSize), new(report.Table)
	if len(r.Tables) > 0 {
		t = r.Tables[0]
	}
	text := json.AppendList([]byte(`{"schema":1,"events":`), t.Events, func(dst []byte, e report.Event) []byte {
		dst = json.AppendString(append(dst, `{"name":`...), e.Name)
		return append(number(number(dst, "samples", e.Total.Samples), "period", e.Total.Period), '}')
	})
	out.Write(append(number(text, "lost", r.Lost), `,"rows":[`...))
	for i, row := range t.Rows[:t.Shown] {
		if i > 0 {
			out.WriteByte(',')
		}
		out.Write(appendRow(append(out.AvailableBuffer(), '\n'), r, row))
	}
	text = json.AppendList([]byte("\n],\"unresolved\":"), misses, func(dst []byte, m symbolize.Miss) []byte {
		dst = json.AppendString(append(dst, `{"image":`...), m.Image)
		return append(word(number(dst, "samples", m.Samples), "reason", m.Reason), '}')
	})
	out.Write(append(text, "}\n"...))
	return out.Flush()
}

func member(dst []byte, key string) []byte {
	return append(append(append(dst, `,"`...), key...), `":`...)
}

func number(dst []byte, key string, n uint64) []byte {
	return strconv.AppendUint(member(dst, key), n, 10)
}

func id(dst []byte, key string, n int32) []byte {
	return strconv.AppendInt(member(dst, key), int64(n), 10)
}

// word appends a string, unless it is empty.
func word(dst []byte, key, s string) []byte {
	if s == "" {
		return dst
	}
	return json.AppendString(member(dst, key), s)
}

func appendRow(dst []byte, r *report.Report, row *report.Row) []byte {
	samples := func(dst []byte, t profile.Tally) []byte { return strconv.AppendUint(dst, t.Samples, 10) }
	period := func(dst []byte, t profile.Tally) []byte { return strconv.AppendUint(dst, t.Period, 10) }
	dst = json.AppendList(append(dst, `{"samples":`...), row.Self, samples)
	if dst = json.AppendList(member(dst, "period"), row.Self, period); r.Children {
		dst = json.AppendList(member(dst, "total"), row.Total, samples)
		dst = json.AppendList(member(dst, "total_period"), row.Total, period)
	}
	has := r.Has
	if dst = word(dst, "comm", row.Comm); has(report.TGID) {
		dst = word(id(dst, "pid", row.PID), "process", row.ProcessName)
	}
	if has(report.PID, report.TID) {
		dst = word(id(dst, "tid", row.TID), "thread", row.ThreadName)
	}
	if has(report.CPU) && row.CPU >= 0 {
		dst = id(dst, "cpu", row.CPU)
	}
	if dst = word(word(dst, "dso", row.Path), "sym", row.Function); row.Inlined {
		dst = append(dst, `,"inlined":true`...)
	} else if has(report.Sym, report.SymOff) {
		dst = json.AppendAddress(member(dst, "address"), row.Address)
	}
	if has(report.SymOff) && row.Function != "" {
		dst = number(dst, "symoff", row.Offset)
	}
	if dst = word(dst, "file", row.File); has(report.SrcLine) && row.File != "" {
		dst = number(dst, "line", uint64(row.Line))
	}
	if dst = word(word(word(dst, "near", row.Near), "inline", row.Inline), "type", row.Type); row.Stack {
		dst = append(dst, `,"stack":true`...)
	}
	if has(report.TypeOff) && row.Type != "" {
		dst = word(number(dst, "offset", row.FieldOffset), "field", row.Field)
	}
	if has(report.TypeLine) && row.Type != "" {
		dst = number(dst, "cache_line", row.CacheLine)
	}
	return append(dst, '}')
}
