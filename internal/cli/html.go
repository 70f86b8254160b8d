package cli

import (
	"cmp"
	"errors"
	"io"
	"strconv"

	"github.com/spf13/pflag"

	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/view/html"
)

// pageLimit is the most bytes in a page by default, which mail and bug trackers take.
const pageLimit = 10_000_000

// pageFlags are annotate's flags for writing a page.
type pageFlags struct {
	path  string
	cover float64 // zero unless it was given
}

func (h *pageFlags) register(flags *pflag.FlagSet) {
	outputFlag(flags, &h.path, "html", "", "write one self-contained page to this `file`")
	parsed(flags, &h.cover, "html-cover", "", "the page holds the functions that make up this `percentage` of the samples, whatever its size (default 99, within 10 MB)",
		func(text string) (float64, error) {
			if percent, err := strconv.ParseFloat(text, 64); err == nil && percent > 0 && percent <= 100 {
				return percent, nil
			}
			return 0, errors.New("use a percentage above 0 and up to 100")
		})
}

// writePage writes the page of --html, unless it would be empty. notFound is why a symbol selected nothing.
func (a *annotateFlags) writePage(p *listing.Catalog, notFound error) error {
	opts := html.Options{Title: a.title(), Cover: a.page.cover, Measure: a.style.Measure, Narrow: a.symbol != "" || len(a.dsos) > 0}
	if opts.Cover == 0 {
		opts.Limit = pageLimit
		opts.Cover = 99
		if a.chooses() {
			opts.Cover = 100 // the user has chosen the functions already
		}
	}
	return writeFile(a.page.path, pageFile, a.paths, func(w io.Writer) error {
		shown, err := html.Write(w, p, opts)
		a.account(p)
		if err == nil && shown == 0 {
			return cmp.Or(notFound, a.whyNothing(p))
		}
		return err
	})
}
