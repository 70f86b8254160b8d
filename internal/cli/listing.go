package cli

import (
	"io"

	"github.com/spf13/pflag"

	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/resolve"
	"github.com/hotasm/hotasm/internal/source"
	"github.com/hotasm/hotasm/internal/view/json"
	"github.com/hotasm/hotasm/internal/view/text"
)

// listingFlags are those of every command that lists instructions.
type listingFlags struct {
	chainFlags
	style  text.Style
	finder source.Finder
	color  colorMode
	json   bool
	plain  bool
	typed  bool
}

func (l *listingFlags) register(flags *pflag.FlagSet) {
	l.chainFlags.register(flags)
	flags.BoolVar(&l.plain, "stdio", false, "print perf's layout, which scripts can parse")
	flags.BoolVar(&l.style.Compact, "stdio2", false, "print the compact layout, with jump arrows")
	flags.BoolVar(&l.json, "json", false, "print JSON")
	l.color.register(flags)
	flags.BoolVar(&l.style.Source, "source", true, "show source and inlining; --no-source is faster")
	addSourceFlags(flags, &l.finder)
	flags.BoolVarP(&l.style.FullPaths, "full-paths", "P", false, "show whole paths")
	flags.BoolVar(&l.typed, "code-with-type", false, "label each memory instruction with the type and field that it touches")
	flags.BoolVar(&l.style.RawBytes, "asm-raw", false, "show each instruction's bytes")

	flags.BoolVar(&l.style.Arrows, "jump-arrows", true, "compact layout: draw jump arrows")
	flags.BoolVar(&l.style.Offsets, "offsets", true, "compact layout: count labels from the start of the function")
	flags.BoolVar(&l.style.LineNumbers, "line-numbers", true, "compact layout: number source lines")
	flags.BoolVar(&l.style.JumpCounts, "jump-counts", false, "compact layout: show how many jumps lead to each label")
	flags.IntVar(&l.style.OffsetLevel, "offset-level", 1, "compact layout: label jump targets (`level` 1), calls too (2), or everything (3)")
}

// options returns what the model must hold for the listing that was asked for.
func (l *listingFlags) options(names *resolve.Names) (listing.Options, error) {
	chain, err := l.chain()
	opts := listing.Options{Chain: chain, Names: names, Types: l.typed}
	if l.style.Source || l.style.LineSums {
		opts.Source = &l.finder
	}
	l.style.Color = l.color.enabled()
	return opts, err
}

// write prints the profile as text or JSON, and returns how many functions that took in.
func (l *listingFlags) write(w io.Writer, p *listing.Catalog) (int, error) {
	opts := p.Options
	opts.PlainFrames = !l.style.LineSums
	p = p.With(opts)
	if l.json {
		return json.Write(w, p, json.Options{Frames: l.style.Source, LineSums: l.style.LineSums})
	}
	if p.Hot && !l.plain && !l.style.LineSums {
		return text.WriteHot(w, p, l.style)
	}
	return text.Write(w, p, l.style)
}
