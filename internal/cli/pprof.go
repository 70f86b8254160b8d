package cli

import (
	"cmp"
	"io"

	"github.com/hotasm/hotasm/internal/annotate"
	"github.com/hotasm/hotasm/internal/view/pprof"
)

// writePprof writes the file of --pprof, unless it would be empty. notFound is why a symbol selected nothing.
func (a *annotateFlags) writePprof(p *annotate.Profile, notFound error) error {
	defer a.sumUp(p)
	stacks := p.Stacks
	if a.symbol != "" || a.limit > 0 || a.hot || len(a.dsos) > 0 {
		stacks = p.ChosenStacks()
	}
	if len(stacks) == 0 {
		return cmp.Or(notFound, a.whyNothing(p))
	}
	return writeFile(a.pprof, pprofFile, a.paths, func(w io.Writer) error { return pprof.Write(w, p, stacks) })
}
