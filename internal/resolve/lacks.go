package resolve

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/image/jit"
)

// lacks is the binaries that had no names or no lines for code that was asked about. They get one line for each lack,
// since a whole system has hundreds.
type lacks struct{ names, lines sync.Map } // sets of *image.Image

func (l *lacks) noteName(f *Function) {
	const stub = 64 // up to this size, as at the head of the PLT, code may never have had a name
	if f.Symbol.Name == "" && f.Symbol.Size > stub {
		addImage(&l.names, f.Image)
	}
}

// addImage takes only a process's ELF file that has no debug information. Other kinds of code explain themselves.
func addImage(set *sync.Map, img *image.Image) {
	if _, known := set.Load(img); !known && img.File != "" && !img.Kernel && !jit.IsDump(img.Name) && img.DWARF() == nil {
		set.Store(img, nil)
	}
}

func (l *lacks) notes() (lines []string) {
	const remedy = "install debug packages, pass --debug-dir DIR or set DEBUGINFOD_URLS"
	if list := listImages(&l.names); list != "" {
		lines = append(lines, "some functions have no names in "+list+"; keep your own binaries unstripped, "+remedy)
	}
	if list := listImages(&l.lines); list != "" {
		lines = append(lines, "there are no source lines for "+list+"; build with -g, "+remedy)
	}
	return lines
}

func listImages(set *sync.Map) string {
	var names []string
	for img := range set.Range {
		names = append(names, filepath.Base(img.(*image.Image).Name))
	}
	slices.Sort(names)
	return firstOf(slices.Compact(names), 4)
}

// firstOf lists some names, and counts the rest.
func firstOf(names []string, most int) string {
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
