package cli

import (
	"cmp"
	"io"

	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/view/pprof"
)

// writePprof writes the file of --pprof, unless it would be empty. notFound is why a symbol selected nothing.
func (a *annotateFlags) writePprof(c *listing.Catalog, notFound error) error {
	defer a.account(c)
	p := c.Profile
	if a.chooses() || len(a.dsos) > 0 {
		p = c.Chosen()
	}
	if p.Samples() == 0 {
		return cmp.Or(notFound, a.whyNothing(c))
	}
	return writeFile(a.pprof, pprofFile, a.paths, func(w io.Writer) error { return pprof.Write(w, p, a.style.Source) })
}
