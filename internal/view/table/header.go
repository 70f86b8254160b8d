package table

import (
	"fmt"
	"strings"
	"time"

	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/printable"
	"github.com/hotasm/hotasm/perfdata"
)

// Header returns comment lines that say where and how a recording was made, under the names that perf gives them.
// h is empty for another format.
func Header(rec *input.Description, h *perfdata.Header) string {
	const rule = "# ========\n"
	var b strings.Builder
	line := func(known bool, name string, value any) {
		if known {
			fmt.Fprintf(&b, "# %s : %s\n", name, printable.String(fmt.Sprint(value)))
		}
	}
	text := func(name, value string) { line(value != "", name, value) }
	seconds := func(ns uint64) string { return fmt.Sprintf("%d.%06d", ns/1e9, ns%1e9/1e3) }

	line(!rec.Made.IsZero(), "captured on   ", rec.Made.Format(time.ANSIC))
	text("hostname", h.Hostname)
	text("os release", h.OSRelease)
	text("perf version", h.PerfVersion)
	text("arch", h.Arch)
	line(h.CPUsOnline > 0, "nrcpus online", h.CPUsOnline)
	line(h.CPUsAvailable > 0, "nrcpus avail", h.CPUsAvailable)
	text("cpudesc", h.CPUDesc)
	text("cpuid", h.CPUID)
	text("cmdline", strings.Join(h.Cmdline, " "))
	for _, e := range rec.Events {
		text("event", "name = "+e.Name)
	}
	timed := h.LastSample > 0 && h.LastSample >= h.FirstSample
	line(timed, "time of first sample", seconds(h.FirstSample))
	line(timed, "time of last sample", seconds(h.LastSample))
	line(timed, "sample duration", fmt.Sprintf("%10.3f ms", float64(h.LastSample-h.FirstSample)/1e6))
	return rule + b.String() + rule + "#\n"
}
