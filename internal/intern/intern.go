// Package intern numbers distinct keys. Its table is the inner loop of counting, where Go's map would hash each
// key the slow way and give no numbers.
package intern

import (
	"hash/maphash"
	"math/bits"
	"math/rand/v2"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Table numbers keys from zero, in the order in which they come, and keeps a value with each. The zero value is
// empty.
type Table[K comparable, V any] struct {
	Entries []Entry[K, V]
	// slots has open addressing, and is at most half full. Its size is a power of two.
	slots   []slot
	shift   uint8
	fetched Entry[K, V] // gives the loads of Prefetch a use
}

// Entry is a key with its value.
type Entry[K comparable, V any] struct {
	Value V
	Key   K
}

// A slot keeps enough of the hash to pass over other keys, and to grow, without touching the entries.
type slot struct {
	hash   uint32
	number int32 // one more than that of the entry, or zero
}

// Number returns the number of a key, which it adds if need be. The hash must be the key's, from [Hash].
func (t *Table[K, V]) Number(hash uint64, key K) int32 {
	if len(t.Entries) == cap(t.Entries) {
		t.grow()
	}
	high := uint32(hash >> 32)
	for i := int(high >> (t.shift & 31)); ; i = (i + 1) & (len(t.slots) - 1) {
		s := &t.slots[i]
		if s.number == 0 {
			t.Entries = append(t.Entries, Entry[K, V]{Key: key})
			*s = slot{high, int32(len(t.Entries))}
			return s.number - 1
		}
		if s.hash == high && t.Entries[s.number-1].Key == key {
			return s.number - 1
		}
	}
}

// At returns the value of a key, which starts as zero. The pointer is good until the next look-up.
func (t *Table[K, V]) At(hash uint64, key K) *V {
	number := t.Number(hash, key)
	return &t.Entries[number].Value
}

// Add is [Table.At], and reports whether the key is new.
func (t *Table[K, V]) Add(hash uint64, key K) (value *V, added bool) {
	known := len(t.Entries)
	number := t.Number(hash, key)
	return &t.Entries[number].Value, int(number) == known
}

// Prefetch brings what some keys would reach into the processor's cache. A look-up in a large table waits for memory
// twice, but these loads do not depend on one another, so they wait together.
func (t *Table[K, V]) Prefetch(hashes []uint64) {
	if t.FitsCache() {
		return
	}
	var numbers [Batch]int32
	for i, hash := range hashes {
		numbers[i] = t.slots[uint32(hash>>32)>>(t.shift&31)].number
	}
	for _, number := range numbers[:len(hashes)] {
		t.fetched = t.Entries[max(number, 1)-1]
	}
}

// Batch is the most keys that [Table.Prefetch] takes.
const Batch = 128

// FitsCache reports whether the table is so small that [Table.Prefetch] gains nothing.
func (t *Table[K, V]) FitsCache() bool { return len(t.Entries) < cached }

// cached is how many entries stay in the cache anyway.
const cached = 4096

// grow quadruples a small table, so that its entries are seldom copied, and doubles a large one.
func (t *Table[K, V]) grow() {
	const large = 1 << 17
	if len(t.slots) >= large {
		t.Reserve(len(t.slots))
	} else {
		t.Reserve(max(8, 4*len(t.Entries)))
	}
}

// Reserve makes room for so many entries in all, which spares the copies that growing leaves behind.
func (t *Table[K, V]) Reserve(entries int) {
	if entries <= cap(t.Entries) {
		return
	}
	old := t.slots
	// While the slots fit the cache they are kept sparse, so that a look-up seldom needs a second.
	sparse := min(8*entries, 2*cached)
	log := bits.Len(uint(max(2*entries, sparse) - 1))
	size := 1 << log
	t.slots = scattered[slot](size)
	t.shift = uint8(32 - log)
	t.Entries = append(scattered[Entry[K, V]](entries)[:0], t.Entries...)
	for _, s := range old {
		if s.number == 0 {
			continue
		}
		i := int(s.hash >> t.shift)
		for t.slots[i].number != 0 {
			i = (i + 1) & (size - 1)
		}
		t.slots[i] = s
	}
}

// scattered makes a slice for access all over. A large one gets huge pages, which spares most page faults and most
// misses in the TLB.
func scattered[T any](n int) []T {
	const hugePage = 2 << 20
	items := make([]T, n)
	if size := n * int(unsafe.Sizeof(items[0])); size >= hugePage {
		_ = unix.Madvise(unsafe.Slice((*byte)(unsafe.Pointer(&items[0])), size), unix.MADV_HUGEPAGE) // failure costs only time
	}
	return items
}

// seeds differ from run to run, so that no recording can hold addresses that were chosen to collide.
var seeds = [2]uint64{rand.Uint64(), rand.Uint64()}

// Hash mixes the two words of a key. A longer key takes the hash of some words for one of them.
func Hash(a, b uint64) uint64 {
	const golden = 0x9e3779b97f4a7c15 // 2^64 over the golden ratio, which spreads any change over the high bits
	high, low := bits.Mul64(a^seeds[0], b^seeds[1])
	return (high ^ low) * golden
}

var textSeed = maphash.MakeSeed()

// Text is [Hash] with a string for one of the words.
func Text(text string, rest uint64) uint64 { return Hash(maphash.String(textSeed, text), rest) }

// Pair packs two numbers into one word of a key.
func Pair[A, B ~int32 | ~uint32](a A, b B) uint64 { return uint64(uint32(a))<<32 | uint64(uint32(b)) }
