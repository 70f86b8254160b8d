package cli

import (
	"io"
	"strings"

	"github.com/spf13/pflag"

	"github.com/hotasm/hotasm/internal/input/pprof"
	"github.com/hotasm/hotasm/internal/output"
)

// What the views write. Only a file that hotasm itself could have made is replaced.
var (
	pageFile    = output.Kind{Name: "a page that hotasm wrote", Is: isPage}
	pprofFile   = output.Kind{Name: "a profile that hotasm exported", Is: pprof.IsExport, Binary: true}
	listingFile = output.Kind{Name: "a listing", Is: isListing, NoLinks: true}
)

func isPage(content io.Reader) bool {
	start := output.Start(content)
	return strings.HasPrefix(start, "<!doctype html>") && strings.Contains(start, "<title>hotasm</title>")
}

func isListing(content io.Reader) bool {
	start := output.Start(content)
	return strings.Contains(start, "Event count (approx.): ") || strings.HasPrefix(strings.TrimSpace(start), "Sorted summary")
}

// outputFlag adds a flag that names an output.
func outputFlag(flags *pflag.FlagSet, path *string, name, short, usage string) {
	parsed(flags, path, name, short, usage, output.ParsePath)
}

// writeFile makes an output, which must not be one of the inputs.
func writeFile(path string, kind output.Kind, inputs []string, write func(io.Writer) error) error {
	if err := output.Spare(path, inputs); err != nil {
		return err
	}
	return output.Write(path, kind, write)
}
