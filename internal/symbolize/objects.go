package symbolize

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/hotasm/hotasm/internal/image/kernel"
	"github.com/hotasm/hotasm/internal/input"
	"github.com/hotasm/hotasm/internal/parallel"
)

// ShortName returns what perf's tables call an object.
func ShortName(object *input.Object) string {
	name := filepath.Base(object.Path)
	switch {
	case object.Kind == input.Module:
		return kernel.ModuleName(object.Path)
	case object.Kind == input.Anonymous && strings.HasSuffix(name, ".map"):
		return "[JIT] tid " + strconv.Itoa(int(object.PID))
	}
	return name
}

// Among reports whether a list such as that of --dsos takes in an object. An empty one takes in all.
func Among(object *input.Object, names []string) bool {
	return len(names) == 0 || slices.Contains(names, object.Path) || slices.Contains(names, filepath.Base(object.Path)) ||
		slices.Contains(names, ShortName(object))
}

// Address returns the number that stands for a site with no name: the one to look for in objdump's listing if
// there is an image, and otherwise the offset.
func Address(site input.Site, l *Location) uint64 {
	switch {
	case l.Image != nil:
		return uint64(l.Addr)
	case site.Object.Kind == input.Kernel:
		return site.Object.RefAddr + uint64(site.Offset)
	}
	return uint64(site.Offset)
}

// AppendBare appends binary[address], which perf prints for a site that has no source line.
func AppendBare(dst []byte, site input.Site, l *Location) []byte {
	dst = append(append(dst, ShortName(site.Object)...), '[')
	return append(strconv.AppendUint(dst, Address(site, l), 16), ']')
}

// ByObject sorts items into one list for each object, the longest first.
func ByObject[T any](items []T, site func(T) input.Site) [][]T {
	var sizes []int
	index, listOf := map[*input.Object]int32{}, make([]int32, len(items))
	for at, item := range items {
		object := site(item).Object
		i, ok := index[object]
		if !ok {
			i, index[object], sizes = int32(len(sizes)), int32(len(sizes)), append(sizes, 0)
		}
		listOf[at] = i
		sizes[i]++
	}
	lists, room := make([][]T, len(sizes)), make([]T, len(items))
	for i, size := range sizes {
		lists[i], room = room[:0:size], room[size:]
	}
	for at, i := range listOf {
		lists[i] = append(lists[i], items[at])
	}
	slices.SortStableFunc(lists, func(a, b []T) int { return cmp.Compare(len(b), len(a)) })
	return lists
}

// InParts calls work in parallel for parts of the lists. It takes a part of each in turn, since the first look-up
// in an object opens it, and a second worker there would only wait.
func InParts[T any](lists [][]T, work func([]T)) {
	const size = 256
	var parts [][]T
	for at := 0; len(lists) > 0; at += size {
		var rest [][]T
		for _, list := range lists {
			if parts = append(parts, list[at:min(at+size, len(list))]); len(list) > at+size {
				rest = append(rest, list)
			}
		}
		lists = rest
	}
	parallel.Each(len(parts), func(i int) { work(parts[i]) })
}
