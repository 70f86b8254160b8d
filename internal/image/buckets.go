package image

import (
	"math/bits"

	"github.com/hotasm/hotasm/disasm"
)

// buckets divides sorted entries by the high bits of their addresses. It falls out of sorting them, and then
// takes a look-up to within a cache line or two of its answer.
type buckets struct {
	base  disasm.Addr
	shift uint8
	ends  []uint32 // for each bucket, the index after its last entry
}

// fewEntries is the most that insertion sorts faster than another round of buckets.
const fewEntries = 32

// sortInto sorts src into dst by address, keeping the order of equals, and leaves src in disarray.
func sortInto(dst, src []Entry) buckets {
	if len(src) == 0 {
		return buckets{}
	}
	low, high := src[0].Addr, src[0].Addr
	for i := range src {
		low, high = min(low, src[i].Addr), max(high, src[i].Addr)
	}
	shift := uint8(max(0, bits.Len64(uint64(high-low))-bits.Len(uint(len(src)))))
	ends := make([]uint32, (high-low)>>shift+1)
	for i := range src {
		ends[(src[i].Addr-low)>>shift]++
	}
	var total uint32
	for i, n := range ends {
		ends[i], total = total, total+n
	}
	for i := range src {
		at := &ends[(src[i].Addr-low)>>shift]
		dst[*at] = src[i]
		*at++
	}
	var from uint32
	for _, to := range ends {
		switch bucket := dst[from:to]; {
		case shift == 0 || len(bucket) < 2:
		case len(bucket) <= fewEntries:
			insertionSort(bucket)
		default:
			sortInto(bucket, src[:copy(src, bucket)])
		}
		from = to
	}
	return buckets{low, shift, ends}
}

func insertionSort(entries []Entry) {
	for i := 1; i < len(entries); i++ {
		e, j := entries[i], i
		for ; j > 0 && entries[j-1].Addr > e.Addr; j-- {
			entries[j] = entries[j-1]
		}
		entries[j] = e
	}
}

// after returns the index of the first entry that starts after addr.
func (b *buckets) after(entries []Entry, addr disasm.Addr) int {
	if addr < b.base {
		return 0
	}
	bucket := uint64(addr-b.base) >> b.shift
	if bucket >= uint64(len(b.ends)) {
		return len(entries)
	}
	from, to := 0, int(b.ends[bucket])
	if bucket > 0 {
		from = int(b.ends[bucket-1])
	}
	for from < to {
		if mid := (from + to) / 2; entries[mid].Addr <= addr {
			from = mid + 1
		} else {
			to = mid
		}
	}
	return from
}
