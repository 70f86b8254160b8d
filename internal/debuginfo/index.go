package debuginfo

import (
	"cmp"
	"slices"

	"github.com/hotasm/hotasm/internal/mapped"
	"github.com/hotasm/hotasm/internal/parallel"
)

// unitIndex leads from an address to the offset of the unit that describes it.
type unitIndex = intervals[uint64]

// unitsAt returns the units that describe the code in x. Only if .debug_aranges leaves a gap there is every
// unit asked what it covers.
func (d *Data) unitsAt(x extent) (unitIndex, error) {
	index, _ := readOnce(&d.listed, d.readAranges) // damage there costs only time
	if found := index.overlapping(x); found.cover(x) {
		return found, nil
	}
	index, err := readOnce(&d.complete, func() (unitIndex, error) { return d.addUnlisted(index) })
	found := index.overlapping(x)
	if found.cover(x) {
		return found, nil
	}
	return found, err
}

func (d *Data) readAranges() (unitIndex, error) {
	// These inflate while the caller inflates as much of .debug_info as it needs.
	go d.main.prefetch(secAbbrev, secStr, secLine)
	section := d.main.reader(secAranges, 0)
	list := make([]interval[uint64], 0, section.left()/32)
	for section.more() {
		start := section.pos
		r, offsetSize := section.record()
		version := r.uint(2)
		unit := r.uint(offsetSize)
		addrSize := r.u8()
		segmentSize := r.u8()
		if r.failed || version != 2 || addrSize == 0 || addrSize > 8 || segmentSize != 0 {
			continue
		}
		pair := 2 * int(addrSize)
		r.skip(uint64((pair - (r.pos-start)%pair) % pair))
		for r.left() >= uint64(pair) {
			addr, size := r.uint(addrSize), r.uint(addrSize)
			if addr < addr+size && !d.discarded(addr, addrSize) {
				list = append(list, interval[uint64]{extent{addr, addr + size}, unit})
			}
		}
	}
	return firstWins(list), nil
}

func (d *Data) addUnlisted(listed unitIndex) (unitIndex, error) {
	starts, err := d.main.unitStarts(secInfo)
	isListed := make([]bool, len(starts))
	for _, in := range listed {
		if i, ok := slices.BinarySearch(starts, in.value); ok {
			isListed[i] = true
		}
	}
	unlisted, unitErr := gather(len(starts), func(i int) (found []interval[uint64], err error) {
		if isListed[i] {
			return nil, nil
		}
		u, err := d.main.unit(secInfo, starts[i])
		if err == nil {
			found, err = appendRanges(nil, u.root, starts[i])
		}
		return found, err
	})
	return firstWins(slices.Concat(listed, unlisted)), cmp.Or(err, unitErr)
}

// gather joins the results of n jobs that run in parallel, and returns the first of their errors.
func gather[T any](n int, job func(i int) ([]T, error)) ([]T, error) {
	results, errs := make([][]T, n), make([]error, n)
	parallel.Each(n, func(i int) {
		errs[i] = mapped.Guard(func() (err error) {
			results[i], err = job(i)
			return err
		})
	})
	return slices.Concat(results...), cmp.Or(errs...)
}
