package builtin

import (
	"debug/elf"
	"sync"

	"github.com/hotasm/hotasm/disasm"
)

// textCache remembers the text of short encodings, most of which compiled code repeats. It takes only text that
// does not depend on the address, so an entry holds for any listing.
type textCache [1 << cacheBits]cacheEntry

const cacheBits = 12

var textCaches = sync.Pool{New: func() any { return new(textCache) }}

// cacheEntry fills one line of the processor's cache.
type cacheEntry struct {
	key  cacheKey
	len  uint8
	text [47]byte
}

// cacheKey is an encoding and how to read it. One with no length stands for an instruction that is not cached.
type cacheKey struct {
	bytes   uint64
	machine elf.Machine
	len     uint8
	syntax  disasm.Syntax
}

func (c *textCache) entry(key cacheKey) *cacheEntry {
	return &c[key.bytes*0x9e3779b97f4a7c15>>(64-cacheBits)]
}

func (e *cacheEntry) holds(key cacheKey) bool { return e.key == key && key.len != 0 }

func (e *cacheEntry) keep(key cacheKey, text []byte) {
	if key.len != 0 && len(text) <= len(e.text) {
		e.key, e.len = key, uint8(copy(e.text[:], text))
	}
}
