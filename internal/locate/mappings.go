package locate

import (
	"fmt"
	"slices"

	"github.com/hotasm/hotasm/disasm"
	"github.com/hotasm/hotasm/internal/image"
	"github.com/hotasm/hotasm/internal/image/elf"
)

// Mapping is a stretch of a file that a process had mapped as code.
type Mapping struct{ Start, Size, Offset uint64 }

// pageSizes are those that Linux has. A recording does not say which it had.
var pageSizes = [...]uint64{4 << 10, 8 << 10, 16 << 10, 64 << 10}

// fit holds a file against the mappings of the one that ran. One that a loader would have made is enough, since
// programs also map their own files as they please.
//
// A tool such as patchelf moves code within a file and keeps the build id. For a file of the same build, fit returns
// what to add to a recorded offset to get that of the same code.
func fit(file *elf.File, mappings []Mapping, sameBuild bool) (shift image.Offset, err error) {
	segments := file.Segments()
	var trials []trial
	for _, page := range pageSizes {
		for _, m := range mappings {
			for _, s := range segments {
				if s.Executable && (m.Start|m.Size|m.Offset)%page == 0 {
					trials = append(trials, trial{m, s, page, file, segments})
				}
			}
		}
	}
	if len(trials) == 0 || slices.ContainsFunc(trials, trial.exact) {
		return 0, nil
	}
	if sameBuild {
		for _, test := range []func(trial) (image.Offset, bool){trial.byAddress, trial.inPlace, trial.bySize} {
			for _, t := range trials {
				if shift, ok := test(t); ok {
					return shift, nil
				}
			}
		}
	}
	t := trials[0]
	return 0, fmt.Errorf("%s is not laid out like the file that ran (its code is %#x bytes at offset %#x, not %#x at %#x)",
		file.Path, t.end()-t.start(), t.start(), t.Size, t.Offset)
}

// A trial supposes that a mapping is of one segment, on a machine with one size of page.
type trial struct {
	Mapping
	segment elf.Segment
	page    uint64
	file    *elf.File
	all     []elf.Segment
}

func (t trial) down(n uint64) uint64 { return n &^ (t.page - 1) }
func (t trial) up(n uint64) uint64   { return t.down(n + t.page - 1) }

// start and end bound the segment's pages in the file.
func (t trial) start() uint64 { return t.down(t.segment.Offset) }
func (t trial) end() uint64   { return t.up(t.segment.Offset + t.segment.Size) }

// exact reports whether a loader makes just this mapping.
func (t trial) exact() bool {
	switch {
	case t.Offset != t.start(), t.file.FixedAddresses() && t.Start != t.down(uint64(t.segment.Addr)):
		return false
	case t.Size == t.end()-t.start(), t.Offset == 0 && t.Size == t.up(uint64(t.file.Size())):
		return true
	}
	// The first segment is mapped with room for all, and the others are then put over its tail.
	first, last := t.all[0], t.all[len(t.all)-1]
	return t.segment == first && t.Size == t.up(uint64(last.Addr)+last.MemSize)-t.down(uint64(first.Addr))
}

// byAddress places code that runs where it was linked for.
func (t trial) byAddress() (image.Offset, bool) {
	addr := uint64(t.segment.Addr)
	overlaps := t.Start < addr+t.segment.Size && addr < t.Start+t.Size
	return image.Offset(t.Start - addr + t.segment.Offset - t.Offset), overlaps && t.file.FixedAddresses()
}

// inPlace accepts a part of the segment, and a mapping from the start of the file that takes in all of it.
func (t trial) inPlace() (image.Offset, bool) {
	part := t.start() <= t.Offset && t.Offset+t.Size <= t.end()
	whole := t.Offset == 0 && (t.start() == 0 || t.Size >= t.end())
	return 0, (part || whole) && !t.file.FixedAddresses()
}

// bySize knows a segment that has moved by its size.
func (t trial) bySize() (image.Offset, bool) {
	return image.Offset(t.start() - t.Offset), t.Size == t.end()-t.start() && !t.file.FixedAddresses()
}

// shifted is the layout of a file whose code is at other offsets than in the one that ran.
type shifted struct {
	file *elf.File
	by   image.Offset
}

func (s shifted) Address(offset image.Offset) (disasm.Addr, bool) {
	return s.file.Address(offset + s.by)
}
