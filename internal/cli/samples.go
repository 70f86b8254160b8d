package cli

import (
	"os"

	"github.com/spf13/pflag"

	"github.com/hotasm/hotasm/internal/symbolize"
	"github.com/hotasm/hotasm/internal/view/table"
	"github.com/hotasm/hotasm/internal/view/text"
)

// sampleFlags are those that script and report share.
type sampleFlags struct {
	inputFlags
	path               string
	symbols            []string
	inline, fullPaths  bool
	header, headerOnly bool
	json               bool
}

func (s *sampleFlags) register(flags *pflag.FlagSet, shorts string) {
	s.inputFlags.register(flags, shorts)
	flags.StringVarP(&s.path, "input", "i", "", "the `recording`, or - for standard input (default perf.data)")
	parsed(flags, &s.symbols, "symbols", "S", "only samples in this `list` of functions", parseNames)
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
func (s *sampleFlags) headerText(rec *opened) string {
	if !s.header && !s.headerOnly {
		return ""
	}
	return table.Header(rec.Recording)
}

// sumUp tells of what was skipped and of the samples that have no function.
func (s *sampleFlags) sumUp(rec *opened, names *symbolize.Resolver, shown uint64) {
	for _, note := range rec.Notes() {
		s.warnAll([]string{rec.Path + ": " + note})
	}
	if s.warnAll(names.Notes()); !s.quiet {
		text.WriteUnnamed(os.Stderr, names.Misses(), shown, s.verbose > 0)
	}
}
