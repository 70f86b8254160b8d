package table

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/hotasm/hotasm/internal/printable"
	"github.com/hotasm/hotasm/internal/report"
	"github.com/hotasm/hotasm/internal/view/spell"
)

// headings are perf's, by column.
var headings = [...]string{
	report.Children: "Children", report.Overhead: "Overhead", report.Samples: "Samples", report.Period: "Period",
	report.Comm: "Command", report.PID: "    Pid:Command", report.TID: "    Tid:Command", report.TGID: "   Tgid:Command",
	report.CPU: "CPU", report.Time: "Time", report.DSO: "Shared Object", report.Sym: "Symbol", report.SymOff: "Symbol Offset",
	report.SrcLine: "Source:Line", report.SrcFile: "Source File", report.Inline: "Inlined Function", report.Own: "Own Line",
	report.Type: "Data Type", report.TypeOff: "Data Type Offset", report.TypeLine: "Data Type Cacheline",
}

// cell returns the value of a key.
func (s *Style) cell(key report.Column, r *report.Row) string {
	switch key {
	case report.Comm:
		return printable.String(r.Comm)
	case report.PID, report.TID:
		return task(r.TID, r.ThreadName)
	case report.TGID:
		return task(r.PID, r.ProcessName)
	case report.CPU:
		if r.CPU < 0 {
			return "n/a"
		}
		return fmt.Sprintf("%03d", r.CPU)
	case report.Time:
		return fmt.Sprintf("%d.%06d", r.Time/1e9, r.Time%1e9/1e3)
	case report.DSO:
		if s.LongNames {
			return printable.String(r.Path)
		}
		return printable.String(r.DSO)
	case report.Sym, report.SymOff:
		text := function(r.Place, key == report.SymOff)
		if s.Screen != nil {
			return strings.TrimPrefix(text, "[.] ")
		}
		return text
	case report.SrcLine:
		if r.File == "" {
			return printable.String(cmp.Or(r.Near, "??:0"))
		}
		return spell.Path(r.File, s.FullPaths) + ":" + strconv.Itoa(int(r.Line))
	case report.SrcFile:
		if r.File == "" {
			return ""
		}
		return spell.Path(r.File, s.FullPaths)
	case report.Own:
		return s.ownLine(&r.Own)
	case report.Inline:
		return printable.String(cmp.Or(r.Inline, "[unknown]"))
	}
	return printable.String(data(key, r.Data))
}

func (s *Style) ownLine(l *report.OwnLine) string {
	if l.File == "" {
		return printable.String("(none)  " + cmp.Or(l.Function, "[unknown]") + " in " + l.DSO)
	}
	return fmt.Sprintf("%s:%d  %s", spell.Path(l.File, s.FullPaths), l.Line, printable.String(l.Function))
}

func task(id int32, name string) string {
	if id < 0 {
		return "    n/a:" + printable.String(name)
	}
	return fmt.Sprintf("%7d:%s", id, printable.String(name))
}

func function(p *report.Place, withOffset bool) string {
	if p.Function == "" {
		return fmt.Sprintf("[%c] %#016x", p.Mode, p.Address)
	}
	text := "[" + string(p.Mode) + "] " + printable.String(p.Function)
	if withOffset && !p.Listed {
		text += fmt.Sprintf("+%#x", p.Offset)
	}
	if p.Inlined {
		text += " (inlined)"
	}
	return text
}

func data(key report.Column, d report.Data) string {
	switch {
	case d.Stack:
		return "(stack operation)"
	case d.Type == "":
		return "(unknown)"
	case key == report.Type:
		return d.Type
	case key == report.TypeLine:
		return fmt.Sprintf("%s: cache-line %d", d.Type, d.CacheLine)
	case d.FieldOffset == 0:
		return fmt.Sprintf("%s +0 (%s)", d.Type, cmp.Or(d.Field, "no field"))
	}
	return fmt.Sprintf("%s +%#x (%s)", d.Type, d.FieldOffset, cmp.Or(d.Field, "no field"))
}
