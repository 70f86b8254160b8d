package cli

import (
	"io"

	"github.com/spf13/pflag"

	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/input/perf"
	"github.com/hotasm/hotasm/internal/resolve"
	"github.com/hotasm/hotasm/internal/view/table"
	"github.com/hotasm/hotasm/perfdata"
)

// sampleFlags are those that script and report share.
type sampleFlags struct {
	sources
	symbols            resolve.Patterns
	inline, fullPaths  bool
	header, headerOnly bool
	json               bool
}

func (s *sampleFlags) register(flags *pflag.FlagSet, shorts filterShorts) {
	s.sources.register(flags, shorts)
	parsed(flags, &s.symbols, "symbols", "S", "only samples in this `list` of functions", parsePatterns)
	flags.BoolVar(&s.inline, "inline", true, "show inlined functions in call chains")
	flags.BoolVar(&s.fullPaths, "full-source-path", false, "show the whole paths of source files")
	flags.BoolVar(&s.header, "header", false, "first say where and how the recording was made")
	flags.BoolVar(&s.headerOnly, "header-only", false, "say only that")
	ignore(flags, "show-info", "I", "")
	ignore(flags, "unwind-style", "", "style")
	ignore(flags, "show-on-off-events", "", "")
	refuseAll(flags, "use --time to choose a part of the recording", "switch-on switch-off")
	refuseAll(flags, "call chains are shown as they were recorded", "stitch-lbr")
}

// headerText returns the comment lines that describe a recording, if they were asked for.
func (s *sampleFlags) headerText(rec input.Recording) string {
	if !s.header {
		return ""
	}
	return headerOf(rec)
}

func headerOf(rec input.Recording) string {
	header := new(perfdata.Header)
	if recorded, ok := rec.(*perf.Recording); ok {
		header = recorded.Header
	}
	return table.Header(rec.Describe(), header)
}

// writeHeaders does what --header-only asks for.
func (s *sampleFlags) writeHeaders() error {
	for _, path := range s.inputs() {
		rec, err := s.open(path)
		if err != nil {
			return err
		}
		rec.Close()
		if _, err := io.WriteString(s.progress, headerOf(rec.Recording)); err != nil {
			return err
		}
	}
	return nil
}
